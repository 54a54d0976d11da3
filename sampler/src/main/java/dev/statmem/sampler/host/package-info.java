/**
 * The threads that deal with the program and the JVM, so that the aggregator never has to: they may
 * run the program's code, and wait for its locks.
 */
package dev.statmem.sampler.host;
