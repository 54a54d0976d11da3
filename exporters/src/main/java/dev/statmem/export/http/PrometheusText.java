package dev.statmem.export.http;

import dev.statmem.export.common.Names;
import dev.statmem.internal.spi.Metric;
import dev.statmem.internal.spi.Metrics;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;

/** Writes the metrics in Prometheus's text format. */
final class PrometheusText {
  private PrometheusText() {}

  static byte[] of(Metrics metrics) {
    StringBuilder text = new StringBuilder();
    for (Metric metric : Metric.values()) {
      String name =
          metric.dottedName().replace('.', '_')
              + (metric.unit == null ? "" : "_" + metric.unit)
              + (metric.counts ? "_total" : "");
      text.append("# HELP ").append(name).append(' ').append(metric.help).append('\n');
      text.append("# TYPE ").append(name).append(metric.counts ? " counter\n" : " gauge\n");
      // Two names may print alike, and a series must stand once.
      Map<String, Double> series = new TreeMap<>();
      metric
          .of(metrics)
          .forEach((value, figure) -> series.merge(escaped(value), figure, Double::sum));
      series.forEach(
          (value, figure) ->
              text.append(name)
                  .append(metric.label == null ? "" : "{" + metric.label + "=\"" + value + "\"}")
                  .append(' ')
                  .append(figure)
                  .append('\n'));
    }
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static String escaped(String value) {
    return Names.printable(value).replace("\\", "\\\\").replace("\"", "\\\"");
  }
}
