/** Weaves the places where the JDK and Kotlin hand work on, so that its regions go with it. */
@NullMarked
package dev.statmem.sampler.follow;

import org.jspecify.annotations.NullMarked;
