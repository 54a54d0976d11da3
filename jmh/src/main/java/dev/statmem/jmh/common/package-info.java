/** What the measuring commands share: child JVMs, clocks, statistics and tables. */
@NullMarked
package dev.statmem.jmh.common;

import org.jspecify.annotations.NullMarked;
