/** What the agent needs of the sampler beyond the API. It carries no promise. */
package dev.statmem.sampler.spi;
