package dev.statmem.sampler.holders;

import dev.statmem.internal.model.LiveSample;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A sampled object, or a sampled resource's owner, whose holder is wanted.
 *
 * @param kind null for the heap
 */
public record SearchTarget(Reference<?> referent, LiveSample sample, @Nullable String kind) {}
