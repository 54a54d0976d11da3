/** The event log: its format, the encoding of a ledger's events, and their replay. */
package dev.statmem.ledger.log;
