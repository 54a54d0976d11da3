/** Collapsed stacks, for speedscope and flamegraph.pl. */
package dev.statmem.export.collapsed;
