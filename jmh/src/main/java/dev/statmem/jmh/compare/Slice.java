package dev.statmem.jmh.compare;

/** One turn of one JVM. Its CPU time includes what the JVM went on to do afterwards. */
record Slice(
    double steps, double bytes, double wallNanos, double cpuNanos, double backgroundNanos) {
  double backgroundNanosPerStep() {
    return backgroundNanos / steps;
  }

  double cpuNanosPerStep() {
    return cpuNanos / steps;
  }

  double wallNanosPerStep() {
    return wallNanos / steps;
  }
}
