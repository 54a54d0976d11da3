/**
 * What Statmem's modules share: the raw form of a profile, the arithmetic on it, and the service
 * interfaces. It carries no promise and may change in any release.
 *
 * <p>Times named {@code timeNanos} count from the start of the run. Arrays and collections handed
 * to a record belong to it, and nobody changes them afterwards.
 */
@NullMarked
package dev.statmem.internal;

import org.jspecify.annotations.NullMarked;
