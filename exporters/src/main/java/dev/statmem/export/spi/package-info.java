/** The reports of the command line, which needs no more of the exporters. It carries no promise. */
package dev.statmem.export.spi;
