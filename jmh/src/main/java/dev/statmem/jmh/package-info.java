/** The entry point of benchmarks.jar. */
@NullMarked
package dev.statmem.jmh;

import org.jspecify.annotations.NullMarked;
