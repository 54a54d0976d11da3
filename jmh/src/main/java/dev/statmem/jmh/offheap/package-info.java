/** What the agent's off-heap kinds cost. */
package dev.statmem.jmh.offheap;
