/** Decides from a timeline what grows, by the method in docs/verdict.md. */
@NullMarked
package dev.statmem.internal.growth;

import org.jspecify.annotations.NullMarked;
