/** What it costs to write a large profile. */
@NullMarked
package dev.statmem.jmh.export;

import org.jspecify.annotations.NullMarked;
