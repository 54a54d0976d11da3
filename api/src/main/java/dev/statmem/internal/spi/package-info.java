/**
 * How the API finds a sampler or the agent, and what our other modules need of it beyond the public
 * types. It carries no promise.
 */
package dev.statmem.internal.spi;
