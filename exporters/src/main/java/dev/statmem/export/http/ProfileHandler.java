package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.export.common.Names;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.ledger.log.FoundHolders;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers requests for a sampler's profiles, in any HTTP server. It changes no setting.
 *
 * <p>It serves the report page at {@code /}, the JSON at {@code /profile.json}, and pprof at {@code
 * /debug/pprof/heap} and {@code /debug/pprof/allocs}. Each takes {@code gc=1} to collect first,
 * {@code seconds=N} for a difference, and {@code region=NAME}. As in Go, live figures are as of the
 * last collection. Where {@link #withHolders} allows it, {@code holders=1} adds holders to the
 * page, the JSON and the text. A page of another site can ask for neither pause.
 *
 * <p>Any number of threads may call one handler. It limits the work and the forced collections of
 * all its requests together, so make one and keep it.
 */
public final class ProfileHandler {
  private static final int EXPORTS_AT_ONCE = 2;
  private static final int EXPORT_WAIT_SECONDS = 10;
  private static final int DIFFERENCES_AT_ONCE = 4;
  private static final long MAX_UNSENT_BYTES = 32 << 20;

  /** One request and its answer. Implement it to mount the handler in a server or framework. */
  public interface Exchange {
    /** Returns the method, such as {@code GET}. */
    String method();

    /** Returns the path below the place where the handler is mounted, without the query. */
    String path();

    /** Returns the query as it was sent, still encoded and without the "?", or null. */
    @Nullable String query();

    /** Returns a request header's first value, or null. Names ignore case. */
    @Nullable String header(String name);

    /** Returns whether the client's address is a loopback address. */
    boolean isFromLoopback();

    /** Sends the whole answer. It is called once, on the thread that called the handler. */
    void respond(int status, Map<String, String> headers, byte[] body) throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
  private record Answer(int status, String contentType, Map<String, String> headers, byte[] body) {}

  private final SamplerServices sampler;
  private final @Nullable String token;
  private final boolean findsHolders;
  private final Semaphore exports = new Semaphore(EXPORTS_AT_ONCE, /* fair= */ true);
  private final Semaphore differences = new Semaphore(DIFFERENCES_AT_ONCE);
  private final PauseAllowance pauses;
  private final Scrapes scrapes = new Scrapes(); // Guarded by itself.

  // Guarded by scrapes.
  private final ScrapeLimits limits = new ScrapeLimits();

  /**
   * The latest search that a request asked for, so that a refresh of the page keeps its holders.
   */
  private volatile @Nullable FoundHolders found;

  private final AtomicLong unsentBytes = new AtomicLong();

  ProfileHandler(
      Sampler sampler, @Nullable String token, boolean findsHolders, LongSupplier nanoClock) {
    this.pauses = new PauseAllowance(nanoClock);
    this.findsHolders = findsHolders;
    this.sampler = SamplerServices.of(sampler);
    this.token = token;
  }

  /**
   * Returns a handler that answers only clients on loopback that call it by a loopback name.
   *
   * @throws NullPointerException if the sampler is null
   */
  public static ProfileHandler of(Sampler sampler) {
    return new ProfileHandler(sampler, null, false, System::nanoTime);
  }

  /**
   * Returns a handler that answers whoever has the token, as a bearer token or a password.
   *
   * @throws NullPointerException if an argument is null
   * @throws IllegalArgumentException if the token is empty, or not printable ASCII without spaces
   */
  public static ProfileHandler of(Sampler sampler, String token) {
    return new ProfileHandler(sampler, Access.checkToken(token), false, System::nanoTime);
  }

  /**
   * Returns a new handler like this one, which answers {@code holders=1} or refuses it. By default
   * it is refused, since a search pauses the program for up to {@link
   * dev.statmem.SamplerOptions#holderPause()}.
   */
  public ProfileHandler withHolders(boolean allowed) {
    return new ProfileHandler(sampler, token, allowed, System::nanoTime);
  }

  /**
   * Answers one request, on this thread. With {@code seconds} it blocks for that long. Whatever is
   * wrong with the request, or goes wrong in Statmem, becomes an error status.
   *
   * @throws IOException only if {@link Exchange#respond} does
   */
  public void handle(Exchange exchange) throws IOException {
    Answer answer;
    boolean interrupted = false;
    try {
      answer = answer(exchange);
    } catch (Refusal refusal) {
      answer = refused(refusal);
    } catch (InterruptedException e) {
      interrupted = true;
      answer = refused(new Refusal(503, "The request was interrupted."));
    } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
      answer = refused(new Refusal(500, "The profile could not be made: " + e));
    }
    try {
      send(answer, exchange);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Answer answer(Exchange exchange) throws Refusal, InterruptedException, IOException {
    Access.check(exchange, token);
    Route asked = Route.of(exchange.path());
    if (!exchange.method().equals("GET") && !isHead(exchange)) {
      throw new Refusal(405, "Profiles can only be read; use GET.", Map.of("Allow", "GET, HEAD"));
    }
    if (asked == Route.METRICS) {
      return metrics();
    }
    Query query = Query.parse(exchange.query(), exchange.header("User-Agent"));
    Route route = query.text() ? Route.TEXT : asked;
    if (query.gc() || query.holders()) {
      Access.checkMayPause(exchange);
    }
    if (query.holders()) {
      checkSearch(route);
    }
    byte[] body = isHead(exchange) ? new byte[0] : body(route, query);
    return new Answer(200, route.contentType, Map.of(), body);
  }

  private Answer metrics() {
    byte[] body = PrometheusText.of(sampler.metrics(/* judges= */ true));
    return new Answer(200, Route.METRICS.contentType, Map.of(), body);
  }

  private void checkSearch(Route route) throws Refusal {
    if (!findsHolders) {
      throw new Refusal(
          403,
          "holders=1 pauses the program, so it is off. Allow it with the agent's http-holders=true,"
              + " or with EndpointOptions.withHolders(true).");
    }
    if (route.isPprof()) {
      throw new Refusal(400, "pprof can't carry holders; ask for /, /profile.json or debug=1.");
    }
  }

  private byte[] body(Route route, Query query) throws Refusal, InterruptedException, IOException {
    if (query.seconds() == 0) {
      return export(route, query, null);
    }
    // Each holds a snapshot while it waits.
    if (!differences.tryAcquire()) {
      throw Refusal.tryLater(429, "Too many requests with 'seconds' are open.", query.seconds());
    }
    try {
      Profile earlier;
      awaitTurn();
      try {
        earlier = snapshot(query, /* pausesToBook= */ 2);
      } finally {
        exports.release();
      }
      SECONDS.sleep(query.seconds());
      return export(route, query, earlier);
    } finally {
      differences.release();
    }
  }

  private byte[] export(Route route, Query query, @Nullable Profile earlier)
      throws Refusal, InterruptedException, IOException {
    awaitTurn();
    try {
      Profile profile =
          earlier == null
              ? sinceStart(route, query)
              : narrow(snapshot(query, 0).since(earlier), route, query, new ScrapeLimits());
      return route.encode(profile, earlier != null, findsHolders);
    } finally {
      exports.release();
    }
  }

  /** Takes a permit of {@link #exports}. That bounds our CPU, and our share of the heap. */
  private void awaitTurn() throws Refusal, InterruptedException {
    if (!exports.tryAcquire(EXPORT_WAIT_SECONDS, SECONDS)) {
      throw Refusal.tryLater(503, "Too many requests are open.", EXPORT_WAIT_SECONDS);
    }
    if (unsentBytes.get() > MAX_UNSENT_BYTES) {
      exports.release();
      throw Refusal.tryLater(503, "Earlier answers are still being read.", EXPORT_WAIT_SECONDS);
    }
  }

  private Profile sinceStart(Route route, Query query) throws Refusal {
    if (!route.isPprof()) {
      Profile profile = snapshot(query, 1);
      FoundHolders earlier = found;
      if (query.holders()) {
        found = FoundHolders.of(profile);
      } else if (route == Route.PAGE && earlier != null) {
        profile = earlier.addToLater(profile);
      }
      return narrow(profile, route, query, limits);
    }
    synchronized (scrapes) {
      Profile profile = scrapes.next(snapshot(query, 1), /* subtracts= */ !query.virtual());
      return narrow(profile, route, query, query.region() == null ? limits : new ScrapeLimits());
    }
  }

  private static Profile narrow(Profile whole, Route route, Query query, ScrapeLimits limits) {
    String region = query.region();
    Profile profile = region == null ? whole : whole.inRegion(region);
    if (query.virtual()) {
      return profile;
    }
    Profile heap = profile.filter(site -> site.resourceKind() == null);
    return route.isPprof() ? limits.next(heap) : heap;
  }

  private Profile snapshot(Query query, int pausesToBook) throws Refusal {
    Profile profile;
    if (query.holders()) {
      profile = pauses.run(PauseAllowance.Kind.SEARCH, pausesToBook, sampler::snapshotWithHolders);
    } else if (query.gc()) {
      profile = pauses.run(PauseAllowance.Kind.COLLECTION, pausesToBook, sampler::snapshotAfterGc);
    } else {
      profile = sampler.snapshot(SnapshotRequest.AS_OF_LAST_COLLECTION);
    }
    if (profile.health().failed()) {
      throw Refusal.tryLater(
          503,
          "The snapshot failed. " + String.join(" ", profile.health().notes()),
          EXPORT_WAIT_SECONDS);
    }
    return profile;
  }

  private static Answer refused(Refusal refusal) {
    Map<String, String> headers = new HashMap<>(refusal.headers);
    headers.put("X-Go-Pprof", "1"); // Without it, pprof doesn't show the message.
    String message = Names.printable(String.valueOf(refusal.getMessage())) + "\n";
    return new Answer(refusal.status, Route.TEXT.contentType, headers, message.getBytes(UTF_8));
  }

  private void send(Answer answer, Exchange exchange) throws IOException {
    Map<String, String> headers = new HashMap<>(answer.headers);
    headers.put("Content-Type", answer.contentType);
    headers.put("Cache-Control", "no-store");
    headers.put("X-Content-Type-Options", "nosniff");
    unsentBytes.addAndGet(answer.body.length);
    try {
      exchange.respond(
          answer.status, Map.copyOf(headers), isHead(exchange) ? new byte[0] : answer.body);
    } finally {
      unsentBytes.addAndGet(-answer.body.length);
    }
  }

  private static boolean isHead(Exchange exchange) {
    return exchange.method().equals("HEAD");
  }
}
