package dev.statmem.export.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.statmem.Profile;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Rations the pauses that requests may force. All of them together get a twentieth of the time.
 * Each kind is also counted, so that short ones do not come without end.
 */
final class PauseAllowance {
  private static final int TIME_PER_PAUSE_TIME = 20;

  /** A pause may begin while no more than a minute is owed, which is 3 s of earlier pauses. */
  private static final long MAX_OWED_NANOS = SECONDS.toNanos(60);

  /** A kind of pause, of which a few may come at once, and then one in a period. */
  enum Kind {
    COLLECTION("gc=1", /* burst= */ 4, /* periodSeconds= */ 10),
    SEARCH("holders=1", /* burst= */ 2, /* periodSeconds= */ 60);

    private final String parameter;
    private final int burst;
    private final long periodNanos;

    Kind(String parameter, int burst, int periodSeconds) {
      this.parameter = parameter;
      this.burst = burst;
      this.periodNanos = SECONDS.toNanos(periodSeconds);
    }
  }

  private final LongSupplier nanoClock;

  // Guarded by this. The times by which the pauses so far are paid for: their length, and the
  // number of each kind.
  private long lengthPaidNanos;
  private final Map<Kind, Long> numberPaidNanos = new EnumMap<>(Kind.class);

  PauseAllowance(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
    lengthPaidNanos = nanoClock.getAsLong();
  }

  /**
   * Runs a pause, unless too much is owed. Pauses take turns, so that each is judged by the length
   * of the one before.
   *
   * @param booked how many pauses to admit: this one, and any that must follow it. With 0 this one
   *     has been admitted already, and only its length is charged
   */
  synchronized Profile run(Kind kind, int booked, Supplier<Profile> pause) throws Refusal {
    long startNanos = nanoClock.getAsLong();
    long lengthOwedNanos = Math.max(0, lengthPaidNanos - startNanos);
    long numberOwedNanos =
        Math.max(0, numberPaidNanos.getOrDefault(kind, startNanos) - startNanos)
            + booked * kind.periodNanos;
    long waitNanos =
        Math.max(lengthOwedNanos - MAX_OWED_NANOS, numberOwedNanos - kind.burst * kind.periodNanos);
    if (booked > 0 && waitNanos > 0) {
      throw Refusal.tryLater(
          429,
          kind.parameter + " pauses the program, which has been paused too often or too long.",
          NANOSECONDS.toSeconds(waitNanos - 1) + 1);
    }
    numberPaidNanos.put(kind, startNanos + numberOwedNanos);
    try {
      return pause.get();
    } finally {
      long lengthNanos = nanoClock.getAsLong() - startNanos;
      lengthPaidNanos = startNanos + lengthOwedNanos + TIME_PER_PAUSE_TIME * lengthNanos;
    }
  }
}
