package dev.statmem.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.statmem.Sampler;
import dev.statmem.export.http.ProfileHandler;
import dev.statmem.internal.spi.SamplerServices;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;

/** Passes Actuator's requests whole to the handler that the agent's endpoint uses. */
final class ActuatorHandler {
  /** No secret: Actuator has decided who may ask, so every request is given this token. */
  private static final String TOKEN = "actuator";

  /** Spring Security adds the one after a login, and takes a bearer token in the other. */
  private static final Set<String> SECURITY_PARAMETERS = Set.of("continue", "access_token");

  private final @Nullable ProfileHandler handler;
  private final @Nullable Sampler sampler;

  /**
   * One request, in any web stack. An operation of Actuator's is told none of this but the path.
   *
   * @param path below the endpoint
   * @param query as it was sent
   */
  record Request(
      String method,
      String path,
      @Nullable String query,
      Function<String, @Nullable String> headers) {}

  ActuatorHandler(Sampling sampling) {
    sampler = sampling.sampler().orElse(null);
    handler =
        sampler == null
            ? null
            : ProfileHandler.of(sampler, TOKEN).withHolders(sampling.findsHolders());
  }

  /** Blocks until the answer is made. Its headers, which Actuator can't carry, go to the setter. */
  WebEndpointResponse<Resource> answer(Request request, BiConsumer<String, String> setHeader)
      throws IOException, InterruptedException, ExecutionException {
    Call call = new Call(request);
    if (handler == null || sampler == null) {
      call.respond(
          503,
          Map.of(
              "Content-Type", "text/plain",
              "Cache-Control", "no-store",
              "X-Content-Type-Options", "nosniff"),
          "Statmem did not start. The service's log says why.\n".getBytes(UTF_8));
    } else {
      // Making a page allocates tens of megabytes, which would top the page's own list.
      FutureTask<Call> answer =
          new FutureTask<>(
              () -> {
                handler.handle(call);
                return call;
              });
      SamplerServices.of(sampler).newUnsampledThread("statmem-actuator", answer).start();
      answer.get();
    }
    call.answerHeaders.forEach(
        (name, value) -> {
          if (!name.equals("Content-Type")) {
            setHeader.accept(name, value);
          }
        });
    return Objects.requireNonNull(call.response);
  }

  private static final class Call implements ProfileHandler.Exchange {
    private final Request request;
    private Map<String, String> answerHeaders = Map.of();
    private @Nullable WebEndpointResponse<Resource> response;

    Call(Request request) {
      this.request = request;
    }

    @Override
    public String method() {
      return request.method;
    }

    @Override
    public String path() {
      return request.path;
    }

    @Override
    public String query() {
      return Arrays.stream(Objects.requireNonNullElse(request.query, "").split("&", -1))
          .filter(pair -> !SECURITY_PARAMETERS.contains(pair.split("=", 2)[0]))
          .collect(joining("&"));
    }

    @Override
    public @Nullable String header(String name) {
      return name.equalsIgnoreCase("Authorization")
          ? "Bearer " + TOKEN
          : request.headers.apply(name);
    }

    @Override
    public boolean isFromLoopback() {
      return false;
    }

    @Override
    public void respond(int status, Map<String, String> headers, byte[] body) {
      MimeType type = MimeType.valueOf(Objects.requireNonNull(headers.get("Content-Type")));
      answerHeaders = headers;
      response = new WebEndpointResponse<>(new ByteArrayResource(body), status, type);
    }
  }
}
