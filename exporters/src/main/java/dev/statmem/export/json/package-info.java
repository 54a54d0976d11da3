/** The JSON profile, which reads back without loss. */
package dev.statmem.export.json;
