/** Measures the holder search on large heaps. */
@NullMarked
package dev.statmem.jmh.holders;

import org.jspecify.annotations.NullMarked;
