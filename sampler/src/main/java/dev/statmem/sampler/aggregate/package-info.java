/** The aggregator's thread, and the tables that it alone touches. */
package dev.statmem.sampler.aggregate;
