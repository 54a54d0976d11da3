/** Decides from a timeline what grows, by the method in docs/internals/growth.md. */
@NullMarked
package dev.statmem.ledger.verdict;

import org.jspecify.annotations.NullMarked;
