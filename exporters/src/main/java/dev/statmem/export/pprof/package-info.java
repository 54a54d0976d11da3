/** The gzipped protocol buffer that Go's pprof opens. */
package dev.statmem.export.pprof;
