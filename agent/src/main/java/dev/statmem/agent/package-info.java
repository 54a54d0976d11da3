/** Runs the sampler inside a program that was started with {@code -javaagent}. */
@NullMarked
package dev.statmem.agent;

import org.jspecify.annotations.NullMarked;
