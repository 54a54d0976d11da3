package dev.statmem.spring;

import dev.statmem.Region;
import io.micrometer.observation.Observation;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import io.opentelemetry.api.trace.SpanContext;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Labels a request's entry with its trace id, if the service has a library that gives one. */
final class TraceIds {
  private static final ClassLoader LOADER = TraceIds.class.getClassLoader();
  private static final boolean MICROMETER =
      ClassUtils.isPresent("io.micrometer.tracing.Span", LOADER);
  private static final boolean OPEN_TELEMETRY =
      ClassUtils.isPresent("io.opentelemetry.api.trace.Span", LOADER);

  private TraceIds() {}

  /** Takes Spring's observation of the request, if there is one. */
  static void label(Region region, Optional<? extends Observation.Context> observed) {
    String id = MICROMETER && observed.isPresent() ? FromMicrometer.idOf(observed.get()) : "";
    id = id.isEmpty() && OPEN_TELEMETRY ? FromOpenTelemetry.currentId() : id;
    if (!id.isEmpty()) {
      region.label(id);
    }
  }

  /** A class of its own, so that it is loaded only if its library is there. */
  private static final class FromMicrometer {
    static String idOf(Observation.Context observed) {
      TracingContext tracing = observed.get(TracingContext.class);
      Span span = tracing == null ? null : tracing.getSpan();
      return span == null ? "" : span.context().traceId();
    }
  }

  private static final class FromOpenTelemetry {
    static String currentId() {
      SpanContext span = io.opentelemetry.api.trace.Span.current().getSpanContext();
      return span.isValid() ? span.getTraceId() : "";
    }
  }
}
