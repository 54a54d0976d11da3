/** What a site is called and grouped by, in the verdict and in every report alike. */
@NullMarked
package dev.statmem.ledger.naming;

import org.jspecify.annotations.NullMarked;
