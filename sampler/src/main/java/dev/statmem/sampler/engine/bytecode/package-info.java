/** The fallback engine, which weaves a countdown of bytes into every allocation site. */
package dev.statmem.sampler.engine.bytecode;
