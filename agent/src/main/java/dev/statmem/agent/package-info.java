/** The class that the manifest names for {@code -javaagent}. Each job has a package below it. */
@NullMarked
package dev.statmem.agent;

import org.jspecify.annotations.NullMarked;
