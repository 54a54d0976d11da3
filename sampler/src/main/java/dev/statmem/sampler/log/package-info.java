/** Writes the event log: the collector encodes events, and a thread of its own writes them. */
package dev.statmem.sampler.log;
