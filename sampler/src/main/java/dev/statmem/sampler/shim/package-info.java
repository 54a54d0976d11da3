/** Loads the native library, and declares what it offers to more than one engine. */
package dev.statmem.sampler.shim;
