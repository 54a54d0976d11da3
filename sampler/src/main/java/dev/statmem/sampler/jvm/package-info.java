/** Facts about the JVM that we run in. */
package dev.statmem.sampler.jvm;
