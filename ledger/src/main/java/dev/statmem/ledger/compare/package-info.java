/** Sums and differences of profiles. */
@NullMarked
package dev.statmem.ledger.compare;

import org.jspecify.annotations.NullMarked;
