/**
 * Changes classes so that they call the hooks in {@code java.lang}, and makes regions of methods.
 */
@NullMarked
package dev.statmem.agent.weave;

import org.jspecify.annotations.NullMarked;
