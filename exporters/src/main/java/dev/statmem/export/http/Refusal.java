package dev.statmem.export.http;

import java.util.Map;

/** Ends a request with an error status and a sentence that says what to do. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  final int status;
  final transient Map<String, String> headers;

  Refusal(int status, String message) {
    this(status, message, Map.of());
  }

  Refusal(int status, String message, Map<String, String> headers) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.status = status;
    this.headers = headers;
  }

  static Refusal tryLater(int status, String reason, long seconds) {
    return new Refusal(
        status,
        reason + " Try again in " + seconds + " s.",
        Map.of("Retry-After", Long.toString(seconds)));
  }
}
