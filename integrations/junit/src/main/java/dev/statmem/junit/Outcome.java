package dev.statmem.junit;

import dev.statmem.Profile;
import org.jspecify.annotations.Nullable;

/**
 * What one measured run of a test gave.
 *
 * @param profile what its body allocated and, as live, kept; stacks start at the test
 * @param peak the same at the highest point that was looked at, if any
 * @param doubt why allocations may be missing from a count that was meant to be exact
 * @param samplerSiteCount the size of the sampler's whole table
 * @param programBytesBefore what the program had allocated, by the JVM's count less Statmem's own
 */
record Outcome(
    Profile profile,
    @Nullable Profile peak,
    @Nullable Throwable thrown,
    @Nullable String doubt,
    int samplerSiteCount,
    long programBytesBefore) {}
