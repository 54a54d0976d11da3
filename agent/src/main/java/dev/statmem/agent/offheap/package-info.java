/**
 * The resource kinds that the agent counts, and the weaving of the classes that take their memory.
 */
@NullMarked
package dev.statmem.agent.offheap;

import org.jspecify.annotations.NullMarked;
