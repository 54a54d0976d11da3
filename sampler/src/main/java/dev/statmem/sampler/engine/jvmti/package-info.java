/** The default engine: the JVM's own allocation sampler, reached through the shim. */
package dev.statmem.sampler.engine.jvmti;
