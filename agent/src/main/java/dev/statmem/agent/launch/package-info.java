/** The agent's options, and a run under {@code -javaagent} from its start to its files. */
@NullMarked
package dev.statmem.agent.launch;

import org.jspecify.annotations.NullMarked;
