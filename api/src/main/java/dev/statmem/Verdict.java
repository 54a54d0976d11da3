package dev.statmem;

import dev.statmem.internal.ProfileData;

/** Whether live memory grows, and where. */
public final class Verdict {
  Verdict(ProfileData data) {}
}
