package dev.statmem.agent;

/** Tells the operator on standard error. A logger would start the program's logging too early. */
final class Warnings {
  private Warnings() {}

  static void print(String message) {
    System.err.println("statmem: " + message);
  }
}
