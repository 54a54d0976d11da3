package dev.statmem.spring;

import dev.statmem.Sampler;
import dev.statmem.export.http.ProfileHandler;
import dev.statmem.internal.spi.SamplerServices;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;

/** Serves the page and the profiles below {@code /actuator/statmem}. Public for Actuator. */
@WebEndpoint(id = "statmem")
public final class StatmemEndpoint {
  private static final int UNAVAILABLE = 503;

  private final @Nullable ProfileHandler handler;
  private final @Nullable Sampler sampler;

  StatmemEndpoint(Sampling sampling) {
    sampler = sampling.sampler().orElse(null);
    handler =
        sampler == null ? null : ProfileHandler.of(sampler).withHolders(sampling.findsHolders());
  }

  /** Answers as Statmem's own endpoint does. Boot 3 knows only Spring's {@code Nullable}. */
  @ReadOperation(produces = "*/*")
  public WebEndpointResponse<Resource> read(
      @Selector(match = Selector.Match.ALL_REMAINING) String[] path,
      @org.springframework.lang.Nullable String gc,
      @org.springframework.lang.Nullable String holders,
      @org.springframework.lang.Nullable String seconds,
      @org.springframework.lang.Nullable String region,
      @org.springframework.lang.Nullable String debug,
      @org.springframework.lang.Nullable String virtual)
      throws IOException, InterruptedException, ExecutionException {
    Call call = new Call("/" + String.join("/", path));
    call.add("gc", gc).add("holders", holders).add("seconds", seconds);
    call.add("region", region).add("debug", debug).add("virtual", virtual);
    if (handler == null) {
      String text = "Statmem did not start. The service's log says why.\n";
      call.respond(
          UNAVAILABLE, Map.of("Content-Type", "text/plain"), text.getBytes(StandardCharsets.UTF_8));
    } else if (sampler instanceof SamplerServices services) {
      // Making a page allocates tens of megabytes, which would top the page's own list.
      FutureTask<Call> answer =
          new FutureTask<>(
              () -> {
                handler.handle(call);
                return call;
              });
      services.newUnsampledThread("statmem-actuator", answer).start();
      answer.get();
    } else {
      handler.handle(call);
    }
    return Objects.requireNonNull(call.response);
  }

  /** Actuator has decided who may ask, so the handler is told that the client is local. */
  private static final class Call implements ProfileHandler.Exchange {
    private final String path;
    private final StringJoiner query = new StringJoiner("&");
    private @Nullable WebEndpointResponse<Resource> response;

    Call(String path) {
      this.path = path;
    }

    Call add(String name, @Nullable String value) {
      if (value != null) {
        query.add(name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8));
      }
      return this;
    }

    @Override
    public String method() {
      return "GET";
    }

    @Override
    public String path() {
      return path;
    }

    @Override
    public String query() {
      return query.toString();
    }

    @Override
    public @Nullable String header(String name) {
      return name.equalsIgnoreCase("Host") ? "localhost" : null;
    }

    @Override
    public boolean isFromLoopback() {
      return true;
    }

    @Override
    public void respond(int status, Map<String, String> headers, byte[] body) {
      MimeType type = MimeType.valueOf(Objects.requireNonNull(headers.get("Content-Type")));
      response = new WebEndpointResponse<>(new ByteArrayResource(body), status, type);
    }
  }
}
