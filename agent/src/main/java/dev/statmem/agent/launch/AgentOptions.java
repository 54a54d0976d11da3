package dev.statmem.agent.launch;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import dev.statmem.agent.weave.Landmark;
import dev.statmem.export.Format;
import dev.statmem.export.http.EndpointOptions;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Quantities;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What follows {@code -javaagent:statmem.jar=}. Nothing changes it after {@link #parse}. */
public final class AgentOptions {
  private static final long MIN_PERIOD_MILLIS = 100;

  /** How an option is given. */
  public enum Form {
    SINGLE,
    REPEATED,
    /** True or false. Its name alone means true. */
    FLAG
  }

  /**
   * How the help of {@code attach} shows an option.
   *
   * @param place its rank in that list
   * @param help in which {@code %s} stands for the default
   */
  public record InAttach(int place, String label, String help) {}

  /**
   * The one table of options. The parser, the list in its errors and the options of {@code attach}
   * follow from it, and the manual is tested against it.
   */
  public enum Option {
    OUT(
        Form.REPEATED,
        "FILE",
        "write a profile at exit, and of a leak; %p is the process id, %t the time"),
    EVERY(Form.SINGLE, "TIME", "also write each out= file this often, such as 60s"),
    KEEP(Form.SINGLE, "10", "how many files to keep of each out= that has %t"),
    LEAK_WATCH(
        Form.FLAG,
        "true",
        "collect the heap gently from time to time, for a verdict",
        new InAttach(
            8,
            "BOOLEAN",
            "Collect the heap gently from time to time, for a verdict (default: %s).")),
    MARK_EVERY(
        Form.SINGLE,
        "TIME",
        "run a full collection and add a mark this often",
        new InAttach(9, "TIME", "Run a full collection and add a mark this often.")),
    OWN(Form.REPEATED, "PACKAGE", "your own code, such as com.shop, in place of the guess"),
    INTERVAL(
        Form.SINGLE,
        "512k",
        "mean bytes between samples; 0 records every allocation",
        new InAttach(1, "SIZE", "Mean bytes between samples (default: %s).")),
    MAX_SAMPLES_PER_SECOND(
        Form.SINGLE,
        "N",
        "raise the interval as needed to stay within this budget",
        new InAttach(2, "N", "Raise the interval as needed to stay within this budget.")),
    ENGINE(
        Form.SINGLE,
        "auto",
        "auto, jvmti or bytecode",
        new InAttach(12, "NAME", "auto, jvmti or bytecode.")),
    LANDMARK(
        Form.REPEATED,
        "PATTERN",
        "make regions of methods, such as com.shop.Checkout.*",
        new InAttach(10, "PATTERN", "Make regions of methods, such as com.shop.Checkout.*")),
    ONLY_REGION(
        Form.REPEATED,
        "NAME",
        "keep only samples inside this region",
        new InAttach(11, "NAME", "Keep only samples inside this region.")),
    FOLLOW(
        Form.FLAG,
        "true",
        "let regions follow the work that is handed to other threads",
        new InAttach(11, "BOOLEAN", "Let regions follow work to other threads (default: %s).")),
    DIRECT(
        Form.FLAG,
        "true",
        "track direct buffers as the resource kind 'direct'",
        new InAttach(7, "BOOLEAN", "Track direct buffers (default: %s).")),
    OFF_HEAP(
        Form.FLAG,
        "true",
        "track classes, threads, Netty's buffers, arenas, Unsafe and zlib",
        new InAttach(
            6,
            "BOOLEAN",
            "Track classes, threads, Netty's buffers, arenas, Unsafe and zlib (default: %s).")),
    MALLOC(
        Form.FLAG,
        "false",
        "track malloc and new in native libraries, on Linux",
        new InAttach(8, "BOOLEAN", "Track malloc and new in native libraries (default: %s).")),
    HOLDERS(
        Form.FLAG,
        "BOOLEAN",
        "find what holds the live samples; by default only briefly, for a leak",
        new InAttach(
            3,
            "BOOLEAN",
            "Find what holds the heap, the older part too. That may pause the program for seconds.")),
    HOLDERS_PAUSE(
        Form.SINGLE,
        "30s",
        "the longest pause for that; unless it is given, 5s at exit",
        new InAttach(4, "TIME", "The longest pause for that (default: %s).")),
    HOLDERS_MEMORY(
        Form.SINGLE,
        "512m",
        "the most native memory for that",
        new InAttach(5, "SIZE", "The most native memory for that (default: %s).")),
    LOG(Form.SINGLE, "FILE", "append events to a .smlog file, which survives a crash"),
    MAX_LOG_SIZE(Form.SINGLE, "256m", "the log's size cap"),
    HTTP(Form.SINGLE, "[HOST:]PORT", "serve profiles, on loopback unless a host is given"),
    HTTP_TOKEN(Form.SINGLE, "TEXT", "the token that requests must carry"),
    HTTP_TOKEN_FILE(Form.SINGLE, "FILE", "the same, from a file"),
    HTTP_HOLDERS(Form.FLAG, "false", "let requests ask for holders, which pauses the program"),
    MAX_LIVE_SAMPLES(
        Form.SINGLE,
        "65536",
        "samples followed at once; 0 switches live tracking off",
        new InAttach(13, "N", "Samples followed at once; 0 also leaves out the last collection.")),
    MAX_SITES(Form.SINGLE, "32768", "sites kept apart", new InAttach(14, "N", "Sites kept apart."));

    public final Form form;

    /** The default, or for an option without one a placeholder in capitals. */
    public final String example;

    private final String help;

    /** Null if only {@code -javaagent} takes the option. */
    @SuppressWarnings("ImmutableEnumChecker") // It is a record of immutable parts.
    public final @Nullable InAttach inAttach;

    Option(Form form, String example, String help) {
      this(form, example, help, null);
    }

    Option(Form form, String example, String help, @Nullable InAttach inAttach) {
      this.form = form;
      this.example = example;
      this.help = help;
      this.inAttach = inAttach;
    }

    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  final List<FileTemplate> outs = new ArrayList<>();
  final List<Landmark> landmarks = new ArrayList<>();
  SamplerOptions sampler = SamplerOptions.defaults();
  @Nullable Duration period;
  @Nullable Duration markPeriod;
  int filesKept = 10;
  boolean direct = true;
  boolean offHeap = true;
  boolean holders;
  boolean malloc;
  EndpointOptions endpoint = EndpointOptions.defaults();
  private final Set<Option> given = EnumSet.noneOf(Option.class);

  private AgentOptions() {}

  /**
   * Reads options such as {@code out=app.pb.gz,interval=64k}.
   *
   * @throws IllegalArgumentException with the cause and the list of valid options
   */
  public static AgentOptions parse(String text) {
    AgentOptions options = new AgentOptions();
    try {
      for (String pair : text.split(",", -1)) {
        if (!pair.isBlank()) {
          options.read(pair);
        }
      }
      options.checkCombinations();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + "\n\n" + usage(), e);
    }
    return options;
  }

  public SamplerOptions sampler() {
    return sampler;
  }

  public @Nullable Duration markPeriod() {
    return markPeriod;
  }

  public boolean holders() {
    return holders;
  }

  boolean servesHttp() {
    return given.contains(Option.HTTP);
  }

  /** Returns when the leak watch is to search for holders. */
  public Holders watchSearches() {
    return holders
        ? Holders.IF_COPIED_OR_BRIEF
        : given.contains(Option.HOLDERS) ? Holders.NEVER : Holders.IF_BRIEF;
  }

  /** Returns the kind of snapshot that ends a run. */
  public SnapshotRequest lastSnapshot(Collect collect, Duration limit) {
    if (sampler.maxLiveSamples() == 0) {
      return SnapshotRequest.of(Collect.NONE, Holders.NEVER);
    }
    Holders unasked = given.contains(Option.HOLDERS) ? Holders.NEVER : Holders.OF_A_LEAK;
    return new SnapshotRequest(collect, holders ? Holders.ALWAYS : unasked, limit);
  }

  /** Returns the options that were given and can't change a sampler that is running already. */
  public List<String> ignoredByARunningSampler() {
    return given.stream()
        .filter(option -> option != Option.HOLDERS && option != Option.MARK_EVERY)
        .map(Option::key)
        .toList();
  }

  boolean hasHolderPause() {
    return given.contains(Option.HOLDERS_PAUSE);
  }

  /** Returns whether the operator asked for the figures in any form. */
  boolean hasOutput() {
    return !outs.isEmpty() || given.contains(Option.LOG) || servesHttp();
  }

  private void read(String pair) {
    int equals = pair.indexOf('=');
    Option option = option((equals < 0 ? pair : pair.substring(0, equals)).strip());
    boolean flag = option.form == Form.FLAG;
    String value = equals >= 0 ? pair.substring(equals + 1).strip() : flag ? "true" : "";
    if (value.isEmpty()) {
      throw new IllegalArgumentException(
          option.key() + " needs a value, as in " + option.key() + "=" + option.example + ".");
    }
    if (!given.add(option) && option.form != Form.REPEATED) {
      throw new IllegalArgumentException(option.key() + " is given twice; keep one.");
    }
    try {
      set(option, value);
    } catch (IllegalArgumentException e) {
      String shown = option == Option.HTTP_TOKEN ? "..." : value;
      throw new IllegalArgumentException(
          "Bad option " + option.key() + "=" + shown + ": " + e.getMessage(), e);
    }
  }

  private static Option option(String key) {
    for (Option option : Option.values()) {
      // So that maxSites, the name in the API, works as well as max-sites.
      if (option.name().replace("_", "").equalsIgnoreCase(key.replace("-", "").replace("_", ""))) {
        return option;
      }
    }
    throw new IllegalArgumentException("Unknown option '" + key + "'.");
  }

  private void set(Option option, String value) {
    switch (option) {
      case OUT -> {
        FileTemplate out = new FileTemplate(value);
        Format.of(out.writable());
        if (outs.stream().noneMatch(known -> known.text().equals(value))) {
          outs.add(out);
        }
      }
      case EVERY -> period = period(value);
      case FOLLOW -> sampler = sampler.withFollowing(flag(value));
      case LEAK_WATCH -> sampler = sampler.withLeakWatch(flag(value));
      case MARK_EVERY -> markPeriod = period(value);
      case OWN -> sampler = sampler.withOwnPackages(with(sampler.ownPackages(), value));
      case KEEP -> filesKept = (int) Checks.atLeast(count(value), 1, "The number of files");
      case INTERVAL -> sampler = sampler.withIntervalBytes(Quantities.bytes(value));
      case MAX_SAMPLES_PER_SECOND -> sampler = sampler.withMaxSamplesPerSecond(count(value));
      case ENGINE -> sampler = sampler.withEngine(engine(value));
      case LANDMARK -> landmarks.add(new Landmark(value));
      case ONLY_REGION -> sampler = sampler.withOnlyRegions(with(sampler.onlyRegions(), value));
      case DIRECT -> direct = flag(value);
      case OFF_HEAP -> offHeap = flag(value);
      case MALLOC -> malloc = flag(value);
      case HOLDERS -> holders = flag(value);
      case HOLDERS_PAUSE ->
          sampler =
              sampler.withHolderBudget(Quantities.duration(value), sampler.holderMemoryBytes());
      case HOLDERS_MEMORY ->
          sampler = sampler.withHolderBudget(sampler.holderPause(), Quantities.bytes(value));
      case LOG -> sampler = sampler.withLog(new FileTemplate(value).writable());
      case MAX_LOG_SIZE -> sampler = sampler.withMaxLogBytes(Quantities.bytes(value));
      case HTTP -> {
        int colon = value.lastIndexOf(':');
        endpoint = endpoint.withPort(count(value.substring(colon + 1)));
        if (colon > 0) {
          endpoint = endpoint.withHost(value.substring(0, colon));
        }
      }
      case HTTP_TOKEN -> endpoint = endpoint.withToken(value);
      case HTTP_TOKEN_FILE -> endpoint = endpoint.withToken(contents(value));
      case HTTP_HOLDERS -> endpoint = endpoint.withHolders(flag(value));
      case MAX_LIVE_SAMPLES -> sampler = sampler.withMaxLiveSamples(count(value));
      case MAX_SITES -> sampler = sampler.withMaxSites(count(value));
    }
  }

  /** An option that would do nothing is a mistake. */
  private void checkCombinations() {
    require(Option.EVERY, Option.OUT);
    require(Option.KEEP, Option.EVERY);
    if (!given.contains(Option.HTTP_HOLDERS)) {
      require(Option.HOLDERS_PAUSE, Option.HOLDERS);
      require(Option.HOLDERS_MEMORY, Option.HOLDERS);
    }
    require(Option.HTTP_HOLDERS, Option.HTTP);
    require(Option.MAX_LOG_SIZE, Option.LOG);
    require(Option.HTTP_TOKEN, Option.HTTP);
    require(Option.HTTP_TOKEN_FILE, Option.HTTP);
    if (given.containsAll(List.of(Option.HTTP_TOKEN, Option.HTTP_TOKEN_FILE))) {
      throw new IllegalArgumentException("Give http-token or http-token-file, not both.");
    }

    if (holders && sampler.maxLiveSamples() == 0) {
      throw new IllegalArgumentException("holders=true needs max-live-samples above 0.");
    }
    if (markPeriod != null && sampler.maxLiveSamples() == 0) {
      throw new IllegalArgumentException("mark-every= needs max-live-samples above 0.");
    }
  }

  private void require(Option option, Option needed) {
    if (given.contains(option) && !given.contains(needed)) {
      throw new IllegalArgumentException(
          option.key() + "= does nothing without " + needed.key() + "=.");
    }
  }

  private static Duration period(String text) {
    Duration period = Quantities.duration(text);
    Checks.atLeast(period.toMillis(), MIN_PERIOD_MILLIS, "The period in milliseconds");
    return period;
  }

  private static String[] with(Collection<String> names, String more) {
    return Stream.concat(names.stream(), Stream.of(more)).distinct().toArray(String[]::new);
  }

  private static int count(String text) {
    try {
      return Integer.parseInt(text.replace("_", ""));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a whole number up to " + Integer.MAX_VALUE + ".", e);
    }
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("Write true or false.");
    };
  }

  private static Engine engine(String text) {
    try {
      return Engine.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Write " + Option.ENGINE.help + ".", e);
    }
  }

  private static String contents(String file) {
    try {
      return Files.readString(Path.of(file)).replace("\uFEFF", "").strip();
    } catch (IOException e) {
      throw new IllegalArgumentException("The file can't be read (" + e + ").", e);
    }
  }

  private static String usage() {
    StringBuilder text =
        new StringBuilder("Usage: -javaagent:statmem.jar=out=app.pb.gz,interval=64k\n")
            .append("Valid options, parted by commas, with their defaults:");
    for (Option option : Option.values()) {
      text.append(
          String.format(
              "\n  %-25s %s%s",
              option.key() + "=" + option.example,
              option.help,
              option.form == Form.REPEATED ? " (repeatable)" : ""));
    }
    return text.toString();
  }
}
