/** Comparisons of two profiles, and the lines that follow a running log. */
package dev.statmem.export.report;
