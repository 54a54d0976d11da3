/**
 * Serves a running sampler's profiles over HTTP, from a server of its own or from the program's.
 */
package dev.statmem.export.http;
