/** Takes the event log's records to the disk, on a thread of its own. */
package dev.statmem.sampler.host.log;
