/** The profiler that {@code -prof statmem} names. */
@NullMarked
package dev.statmem.jmh.profiler;

import org.jspecify.annotations.NullMarked;
