/**
 * The resource kinds that the agent counts, and the weaving of the classes that take their memory.
 *
 * <ul>
 *   <li>The weaving adds no field, so a picked block is found again in a table: by its address, or
 *       by its buffer's identity.
 *   <li>Direct buffers and segments are woven to allocate through a second instance of {@code
 *       Unsafe}, which the woven {@code Unsafe} doesn't count. Any instance behaves the same, so a
 *       class that is left unwoven harms nothing.
 *   <li>{@code malloc} is followed in C. A hook runs no Java code and makes no object, so it is
 *       safe in a critical section. A library that Java loads is followed from its {@code
 *       JNI_OnLoad} on, and one that native code loads within a quarter of a second.
 *   <li>A Netty buffer that is collected without a release stays live while its memory is lost:
 *       always if it is pooled or from {@code Unsafe}, an arena or {@code malloc}, and if it is
 *       adaptive, until a collection frees its chunk.
 *   <li>Classes and threads are sampled at an eighth of the interval, but at no less than 64 KiB
 *       unless the interval itself is.
 * </ul>
 */
@NullMarked
package dev.statmem.agent.offheap;

import org.jspecify.annotations.NullMarked;
