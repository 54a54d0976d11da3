/** What several formats share: numbered tables, rounding, printable text and atomic files. */
package dev.statmem.export.common;
