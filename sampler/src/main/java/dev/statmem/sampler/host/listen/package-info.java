/** Tells listeners of each sample's life, each on a thread of its own. */
package dev.statmem.sampler.host.listen;
