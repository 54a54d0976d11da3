/** Decides from a timeline what grows, by the method in docs/internals/growth.md. */
@NullMarked
package dev.statmem.internal.model.growth;

import org.jspecify.annotations.NullMarked;
