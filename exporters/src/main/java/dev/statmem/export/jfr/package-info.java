/** Writes the format of the JDK's Flight Recorder. */
package dev.statmem.export.jfr;
