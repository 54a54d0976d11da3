/**
 * Samples in, profiles out. A ledger has no thread, no clock and no JVM of its own: whoever drives
 * it says what happened and when.
 */
package dev.statmem.ledger;
