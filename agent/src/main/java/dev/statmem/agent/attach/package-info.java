/**
 * What {@code statmem attach} runs inside its target, and the folder through which the two talk.
 *
 * <p>The command holds a lock in that folder, which the system frees however the command ends. The
 * JVM is handed a jar with {@code AttachEntry} alone, since it keeps an agent's jar on its class
 * path. That class loads the rest.
 */
@NullMarked
package dev.statmem.agent.attach;

import org.jspecify.annotations.NullMarked;
