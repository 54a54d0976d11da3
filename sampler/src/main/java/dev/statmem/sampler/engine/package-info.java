/** What an engine owes the sampler, and what it may rely on. */
package dev.statmem.sampler.engine;
