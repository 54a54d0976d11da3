package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters.
 *
 * @param seconds how long a difference to take, or 0 for everything since the start
 * @param text whether Go's {@code debug} asks for text
 * @param virtual whether resource kinds are wanted beside the heap
 */
record Query(
    boolean gc,
    boolean holders,
    int seconds,
    @Nullable String region,
    boolean text,
    boolean virtual) {
  private static final int MAX_SECONDS = 300;
  private static final Set<String> NAMES =
      Set.of("gc", "holders", "seconds", "region", "debug", "virtual");

  static Query parse(@Nullable String encoded, @Nullable String userAgent) throws Refusal {
    Map<String, String> values = new HashMap<>();
    for (String pair : encoded == null ? new String[0] : encoded.split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] parts = pair.split("=", 2);
      String name = decode(parts[0], parts[0]);
      if (!NAMES.contains(name)) {
        throw bad(name, "is unknown; there are gc, holders, seconds, region, debug and virtual");
      }
      if (values.put(name, parts.length == 2 ? decode(name, parts[1]) : "") != null) {
        throw bad(name, "is given twice");
      }
    }
    String region = values.get("region");
    if (region != null && region.isEmpty()) {
      throw bad("region", "is empty; name a region");
    }
    if (flag(values, "holders") && values.containsKey("seconds")) {
      throw bad("holders", "can't go with seconds, since holders are of one moment");
    }
    return new Query(
        flag(values, "gc"),
        flag(values, "holders"),
        seconds(values.get("seconds")),
        region,
        flag(values, "debug"),
        values.containsKey("virtual") ? flag(values, "virtual") : !isAlloy(userAgent));
  }

  /** Grafana's scraper fails on a profile that has more than Go's four sample types. */
  private static boolean isAlloy(@Nullable String userAgent) {
    return userAgent != null
        && (userAgent.startsWith("Alloy") || userAgent.startsWith("GrafanaAgent/"));
  }

  /** As in Go, any number above 0 is a yes. */
  private static boolean flag(Map<String, String> values, String name) throws Refusal {
    String value = values.getOrDefault(name, "0");
    if (!value.matches("\\d{1,9}|true|false")) {
      throw bad(name, "must be 0 or 1");
    }
    return !value.matches("0+|false");
  }

  private static int seconds(@Nullable String value) throws Refusal {
    if (value == null) {
      return 0;
    }
    int seconds = value.matches("\\d{1,9}") ? Integer.parseInt(value) : 0;
    if (seconds < 1 || seconds > MAX_SECONDS) {
      throw bad("seconds", "must be a whole number from 1 to " + MAX_SECONDS);
    }
    return seconds;
  }

  private static String decode(String name, String encoded) throws Refusal {
    try {
      return URLDecoder.decode(encoded, UTF_8);
    } catch (IllegalArgumentException e) {
      throw bad(name, "has a % that starts no escape");
    }
  }

  private static Refusal bad(String name, String problem) {
    return new Refusal(400, "The parameter '" + name + "' " + problem + ".");
  }
}
