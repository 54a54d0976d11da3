/**
 * Knows which regions are open on each thread, in a form that an allocation callback can read
 * without a lock or a {@code ThreadLocal}.
 */
package dev.statmem.sampler.intake.region;
