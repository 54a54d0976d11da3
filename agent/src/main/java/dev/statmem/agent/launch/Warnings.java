package dev.statmem.agent.launch;

/** Tells the operator on standard error. A logger would start the program's logging too early. */
public final class Warnings {
  private Warnings() {}

  public static void print(String message) {
    System.err.println("statmem: " + message);
  }
}
