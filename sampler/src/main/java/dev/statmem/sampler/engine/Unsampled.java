package dev.statmem.sampler.engine;

/** Marks the small handles that we allocate on the program's threads. Profiles leave them out. */
public interface Unsampled {}
