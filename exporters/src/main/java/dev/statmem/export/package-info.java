/** Writes profiles in the formats that viewers open, and reads them back. */
package dev.statmem.export;
