/** Measures the cost and the error of several profilers side by side. */
@NullMarked
package dev.statmem.jmh.compare;

import org.jspecify.annotations.NullMarked;
