package dev.statmem.export.text;

import dev.statmem.internal.spi.Checks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a text report shows.
 *
 * @param top the most rows in one list
 * @param ownPackages the packages whose frames name a site; empty for the profile's own, or a guess
 * @param kind the one resource kind to report, or null for the heap and then every kind
 */
public record TextOptions(int top, List<String> ownPackages, @Nullable String kind) {
  public static final TextOptions DEFAULTS = new TextOptions(10, List.of(), null);

  public TextOptions {
    Checks.atLeast(top, 1, "top");
    ownPackages = List.copyOf(ownPackages);
  }

  public TextOptions withKind(@Nullable String other) {
    return new TextOptions(top, ownPackages, other);
  }
}
