/** Gives JUnit 5 tests their allocated and kept-after bytes, and holds them to budgets. */
package dev.statmem.junit;
