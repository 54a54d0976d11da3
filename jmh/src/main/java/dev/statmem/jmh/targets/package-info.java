/** Measures start-up, memory, regions and the sample budget. */
@NullMarked
package dev.statmem.jmh.targets;

import org.jspecify.annotations.NullMarked;
