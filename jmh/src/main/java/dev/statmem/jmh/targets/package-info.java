/** Measures start-up, memory, export, regions and the sample budget. */
@NullMarked
package dev.statmem.jmh.targets;

import org.jspecify.annotations.NullMarked;
