package dev.statmem.sampler.jvm;

/** The system properties that turn a part of Statmem off. */
public final class Switches {
  private Switches() {}

  /**
   * Returns false if the user has switched it off.
   *
   * @throws IllegalArgumentException if it is neither true nor false
   */
  public static boolean isOn(String property) {
    String value = System.getProperty(property, "true").strip();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(
          "-D" + property + " is '" + value + "'; pass true or false.");
    }
    return value.equalsIgnoreCase("true");
  }
}
