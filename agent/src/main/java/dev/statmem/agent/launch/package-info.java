/**
 * The agent's options, and a run under {@code -javaagent} from its start to its files.
 *
 * <p>The JDK runs all of a program's shutdown hooks from one slot of {@code
 * java.lang.Shutdown.hooks}. The agent wraps that slot to come first. Where it can't, it runs as an
 * ordinary hook, with a note.
 */
@NullMarked
package dev.statmem.agent.launch;

import org.jspecify.annotations.NullMarked;
