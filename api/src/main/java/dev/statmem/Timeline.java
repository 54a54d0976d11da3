package dev.statmem;

import dev.statmem.internal.ProfileData;

/** Live and allocated bytes over time. */
public final class Timeline {
  Timeline(ProfileData data) {}
}
