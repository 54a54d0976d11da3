/** Compares the bytecode engine with Google's java-allocation-instrumenter on real programs. */
@NullMarked
package dev.statmem.jmh.weaving;

import org.jspecify.annotations.NullMarked;
