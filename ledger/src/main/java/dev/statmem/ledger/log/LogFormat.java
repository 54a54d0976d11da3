package dev.statmem.ledger.log;

import java.nio.charset.StandardCharsets;

/**
 * The event log's format, on which its writer and reader agree.
 *
 * <p>A file is the magic bytes, a version byte, and records. A record is a length and a CRC-32,
 * both big-endian, and then that many bytes of whole events: about 4 KiB. An event is a tag and its
 * fields, of these types:
 *
 * <ul>
 *   <li>number: Unsigned LEB128. Tags and fields are numbers unless they name another type.
 *   <li>flag: The number 0 or 1.
 *   <li>real: An IEEE 754 double, big-endian.
 *   <li>text: A count, and that many UTF-16 units as numbers.
 *   <li>list: A count, and that many values.
 *   <li>label: A flag, and text if it is set.
 *   <li>name: 0 for none; 1 and text, which defines the file's next name; or 2 plus the index of a
 *       defined name.
 *   <li>frame: As a name, with its own indexes. A definition is class name, method name, file name,
 *       line.
 *   <li>site: List of frames (innermost first), truncated flag, type name, list of region names,
 *       resource kind name.
 *   <li>sample: Site id, flags, size in bytes; the interval if flags has 1, else the previous
 *       sample's; the chance as a real if flags has 2, else {@code 1 - exp(-size/interval)}, or 1
 *       at interval 0.
 *   <li>id: The step from the previous id in the file (at first 0), zigzag-encoded.
 *   <li>tally: Samples, and unless that is 0 five reals: bytes, objects, the variance of each, and
 *       the sum of bytes times interval.
 *   <li>usage: Two tallies (added, removed) each for allocated, live, survived and short-lived;
 *       thinned bytes as a real.
 *   <li>stamp: A time, and the collections up to it.
 *   <li>histogram: List of cells: first step, the steps beyond that, bytes real.
 *   <li>map: List of name and number.
 * </ul>
 *
 * <p>Times are nanoseconds since the start. Site ids and sample ids count up from 0, and none is
 * used twice. The reader believes no length or count beyond the bytes that are left.
 */
public final class LogFormat {
  /** The first bytes of a log, as Latin-1. The version's byte follows. */
  public static final String MAGIC = "\u0089SMLOG\r\n";

  /**
   * Version 2 lacks the tags 24 to 31 and those from 38 on, and its evicted sites have no followed
   * samples. Version 1 also lacks 16 to 23, the last field of 32 and the first of 33.
   */
  public static final int VERSION = 3;

  /** A site's id must leave room for two points in a long. */
  public static final long MAX_SITE_ID = 1L << 46;

  public static final int HEADER_BYTES = MAGIC.length() + 1;

  /** A record starts with the length of its events and their CRC-32, four bytes each. */
  public static final int RECORD_HEAD_BYTES = 8;

  public static final int MAX_RECORD_BYTES = 1 << 20;

  // The tags of events, each with its fields. Those from 32 to 40 are the parts of a checkpoint.

  /**
   * Start, alone in the first record. Run id text, start in epoch milliseconds, a number that rises
   * with each rewrite.
   */
  public static final int START = 1;

  /** End. */
  public static final int END = 2;

  /** Clock. Time. */
  public static final int CLOCK = 3;

  /**
   * Health. Engine name, JVM name, interval, engine's interval, maps of region and resource
   * intervals, the JVM's allocated bytes, live-tracking flag, backed-by-collection flag, bias
   * allowance real, map of counters.
   */
  public static final int HEALTH = 4;

  /** Notes. List of text, which replaces the last. */
  public static final int NOTES = 5;

  /** New site. Site. */
  public static final int SITE = 6;

  /** Sample that is not followed. Sample. */
  public static final int COUNT = 7;

  /** Birth, which takes the next id. Sample. */
  public static final int BIRTH = 8;

  /** Lost samples. Site id, tally. */
  public static final int LOST = 9;

  /** Survival. Id. */
  public static final int SURVIVAL = 10;

  /** Death. Id. */
  public static final int DEATH = 11;

  /** Won a thinning. Id, new chance real. */
  public static final int REWEIGH = 12;

  /** Lost a thinning. Id, thinned bytes real. */
  public static final int ABANDON = 13;

  /**
   * Collection, mark or tick. Time, count of collections, liveness flag, label. A tick has no label
   * and no 18 before it, but a 22.
   */
  public static final int COLLECTED = 14;

  /** Measurement. Name text, time, usage, interval real. */
  public static final int MEASURED = 15;

  /**
   * Eviction. List of pairs: a site's id, and that of the overflow row that takes its figures and
   * its followed samples.
   */
  public static final int EVICTED = 16;

  /** Forget the defined names and frames, so that their indexes start again. */
  public static final int FORGET = 17;

  /**
   * The heap at the next collection (14) or saved point (35). Bytes in use, limit, a flag for an
   * `OutOfMemoryError` (in version 2, for cleared soft references).
   */
  public static final int HEAP_USE = 18;

  /** Own packages. List of text. */
  public static final int OWN_PACKAGES = 19;

  /** Holder search, which replaces the last. Time, list of text: its notes. */
  public static final int SEARCH = 20;

  /** A holder of that search. Site id, list of names: the path, soft flag, tally. */
  public static final int HOLDER = 21;

  /**
   * The resident size at the next 14 or 35. Bytes in all (0 if unknown), of mapped files, of the
   * heap, of metaspace and the code cache.
   */
  public static final int RESIDENT = 22;

  /** A region's entries so far, which replace its last. Name, count. */
  public static final int ENTRIES = 23;

  /**
   * More on the 18 before it. A flag for a count without garbage, and the nanoseconds that
   * collections, holder searches and its exit have paused the program.
   */
  public static final int HEAP_COUNT = 24;

  /**
   * More on the 4 before it. The name of the leak watch's state, a flag for whether survivals are
   * known, and the bytes and latest frame (a label) of forgotten buffers.
   */
  public static final int FACTS = 25;

  /**
   * A holder with its cut. As 21, then the link's name, the tallies of retained and shared bytes, a
   * list of text: the sharers, the number of class loaders, and the interval real.
   */
  public static final int HOLDER_WITH_CUT = 26;

  /**
   * A row of that search for what was allocated before sampling. An id from 2^45 on, by which its
   * holders name it, and its type's name.
   */
  public static final int PRIOR_TYPE = 27;

  /**
   * More on the 22 before it. Bytes of stacks, the container's limit, metaspace and its limit, the
   * number of threads, and their reserved bytes.
   */
  public static final int RESIDENT_PARTS = 28;

  /**
   * An `OutOfMemoryError`, which replaces the last. Its message as a name, a flag for the heap,
   * size or 0, list of frames, time.
   */
  public static final int OUT_OF_MEMORY = 29;

  /**
   * Dates for the events that follow; also in a checkpoint. Stamps: born after, born by, died by,
   * young survivors live, all survivors live.
   */
  public static final int DATES = 30;

  /** A sample is old. Id, promoted flag. */
  public static final int OLD = 31;

  /**
   * Checkpoint, before any of 6 to 17. Followed, dead and abandoned samples, collections; tallies
   * of the heap's allocated bytes, survivors added and survivors removed; the number of sites ever
   * added.
   */
  public static final int CHECKPOINT = 32;

  /** Saved site. Site id, site, usage. */
  public static final int SAVED_SITE = 33;

  /**
   * Saved live sample. Id, sample, survived flag, 1 plus the number of its first point (0 for
   * none).
   */
  public static final int SAVED_SAMPLE = 34;

  /**
   * Saved point. Number, time, marks so far, label, liveness flag, by-site flag, live tally,
   * allocated tally, high-water real.
   */
  public static final int SAVED_POINT = 35;

  /**
   * Saved span of dead samples. Site id, indexes of its first and last point, samples, bytes real,
   * variance real.
   */
  public static final int SAVED_SPAN = 36;

  /** End of the checkpoint. */
  public static final int CHECKPOINT_END = 37;

  /** Saved peak. Time, bytes real. */
  public static final int SAVED_PEAK = 38;

  /**
   * More on the next 33. Its tally at the peak; samples, histograms of milliseconds and of
   * collections, and the tally that died old.
   */
  public static final int SAVED_FATES = 39;

  /**
   * More on the next 34. Stamps: born after, born by; a flag and then a stamp for when it was last
   * young; promoted flag.
   */
  public static final int SAVED_AGE = 40;

  /**
   * A region's heaviest entries, which replace its last. Name, and a list of: start in epoch
   * microseconds, duration, label, tally, the number of entries that it was chosen among, and a
   * list of site id and tally.
   */
  public static final int HEAVIEST = 41;

  /** What other threads allocated while a region was open and not followed. Name, bytes. */
  public static final int UNFOLLOWED = 42;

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
