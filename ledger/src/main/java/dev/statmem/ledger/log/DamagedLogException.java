package dev.statmem.ledger.log;

/** A record can't be replayed. What came before it still stands. */
final class DamagedLogException extends Exception {
  private static final long serialVersionUID = 1;

  DamagedLogException(String what) {
    super(what);
  }
}
