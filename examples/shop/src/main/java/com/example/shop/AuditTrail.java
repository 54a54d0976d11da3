package com.example.shop;

import java.util.ArrayList;
import java.util.List;

/** What the current request has done so far. */
final class AuditTrail {
  private static final ThreadLocal<List<String>> STEPS = ThreadLocal.withInitial(ArrayList::new);

  private AuditTrail() {}

  static void note(String step, String detail) {
    STEPS.get().add(step + ": " + detail);
  }

  static void clear() {
    STEPS.remove();
  }
}
