/** Compares estimates with known byte counts, at full size. */
@NullMarked
package dev.statmem.jmh.accuracy;

import org.jspecify.annotations.NullMarked;
