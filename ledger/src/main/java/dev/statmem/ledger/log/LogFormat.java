package dev.statmem.ledger.log;

import java.nio.charset.StandardCharsets;

/**
 * What the event log's writer and reader agree on. The format is in
 * docs/internals/event-log-format.md.
 */
public final class LogFormat {
  /** The first bytes of a log, as Latin-1. The version's byte follows. */
  public static final String MAGIC = "\u0089SMLOG\r\n";

  /**
   * Version 2 added the tags from {@link #EVICTED} on, and the ids of a checkpoint's sites. Version
   * 3 added those from {@link #HEAP_COUNT} on, and evicts sites that have followed samples.
   */
  public static final int VERSION = 3;

  /** A site's id must leave room for two points in a long. */
  public static final long MAX_SITE_ID = 1L << 46;

  public static final int HEADER_BYTES = MAGIC.length() + 1;

  /** A record starts with the length of its events and their CRC-32, four bytes each. */
  public static final int RECORD_HEAD_BYTES = 8;

  public static final int MAX_RECORD_BYTES = 1 << 20;

  // The tags of events.
  public static final int START = 1;
  public static final int END = 2;
  public static final int CLOCK = 3;
  public static final int HEALTH = 4;
  public static final int NOTES = 5;
  public static final int SITE = 6;
  public static final int COUNT = 7;
  public static final int BIRTH = 8;
  public static final int LOST = 9;
  public static final int SURVIVAL = 10;
  public static final int DEATH = 11;
  public static final int REWEIGH = 12;
  public static final int ABANDON = 13;
  public static final int COLLECTED = 14;
  public static final int MEASURED = 15;
  public static final int EVICTED = 16;
  public static final int FORGET = 17;
  public static final int HEAP_USE = 18;
  public static final int OWN_PACKAGES = 19;
  public static final int SEARCH = 20;
  public static final int HOLDER = 21;
  public static final int RESIDENT = 22;
  public static final int ENTRIES = 23;
  public static final int HEAP_COUNT = 24;
  public static final int FACTS = 25;
  public static final int HOLDER_WITH_CUT = 26;
  public static final int PRIOR_TYPE = 27;
  public static final int RESIDENT_PARTS = 28;
  public static final int OUT_OF_MEMORY = 29;
  public static final int DATES = 30;
  public static final int OLD = 31;
  public static final int HEAVIEST = 41;
  public static final int UNFOLLOWED = 42;

  // The tags of a checkpoint's parts.
  public static final int CHECKPOINT = 32;
  public static final int SAVED_SITE = 33;
  public static final int SAVED_SAMPLE = 34;
  public static final int SAVED_POINT = 35;
  public static final int SAVED_SPAN = 36;
  public static final int CHECKPOINT_END = 37;
  public static final int SAVED_PEAK = 38;
  public static final int SAVED_FATES = 39;
  public static final int SAVED_AGE = 40;

  // The flags of a sample, which say what follows its size.
  public static final int HAS_INTERVAL = 1;
  public static final int HAS_CHANCE = 2;

  // A reference to a name or a frame is one of these, or the index of a known one plus the last.
  public static final int NULL_REFERENCE = 0;
  public static final int NEW_REFERENCE = 1;
  public static final int FIRST_REFERENCE = 2;

  private LogFormat() {}

  /** Returns the first bytes of a file. */
  public static byte[] header() {
    return (MAGIC + (char) VERSION).getBytes(StandardCharsets.ISO_8859_1);
  }

  /** Returns the chance of a sample that gives none: {@code Poisson.chance}, alike on every JVM. */
  public static double usualChance(long sizeBytes, long intervalBytes) {
    return intervalBytes == 0 ? 1 : -StrictMath.expm1(-(double) sizeBytes / intervalBytes);
  }
}
