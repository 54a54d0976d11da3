/** Notices and forces garbage collections, and knows what each shows. */
package dev.statmem.sampler.host.gc;
