/**
 * Samples a program's allocations. Start at {@link dev.statmem.Statmem}.
 *
 * <p>Everything here is safe to call from any thread, and every value is immutable. A null argument
 * throws {@link NullPointerException} and any other bad one {@link IllegalArgumentException}, at
 * the call. Once a sampler runs, its own failures are counted in {@link dev.statmem.Health} and
 * never thrown into the program.
 *
 * <p>Only Statmem makes the values. Their constructors, their members marked {@code @Internal} and
 * whatever has a type from {@code dev.statmem.internal} serve its other modules, and may change in
 * any release.
 */
@NullMarked
package dev.statmem;

import org.jspecify.annotations.NullMarked;
