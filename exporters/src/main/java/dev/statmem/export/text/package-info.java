/** The report for a terminal, and how it names sites and prints figures. */
package dev.statmem.export.text;
