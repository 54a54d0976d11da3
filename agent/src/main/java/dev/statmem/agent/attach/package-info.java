/**
 * What {@code statmem attach} runs inside its target, and the folder through which the two talk.
 */
@NullMarked
package dev.statmem.agent.attach;

import org.jspecify.annotations.NullMarked;
