/** Measures the timeline, the verdict and the event log. */
@NullMarked
package dev.statmem.jmh.leaks;

import org.jspecify.annotations.NullMarked;
