package dev.statmem.ledger.naming;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the user's own code from libraries and the runtime, for the verdict, the text report and
 * the page alike. It doesn't change once it is built.
 */
public final class OwnCode {
  /** Whose a class is. */
  public enum Owner {
    OWN,
    LIBRARY,
    RUNTIME
  }

  private static final List<String> RUNTIME =
      names(
          "java javax jdk sun com.sun kotlin scala clojure groovy dev.statmem.sampler"
              + " dev.statmem.internal dev.statmem.Statmem");

  /** Libraries that start threads, wrap requests or call main, and so would pass for own code. */
  private static final List<String> LIBRARIES =
      names(
          "akka ch.qos com.amazonaws com.fasterxml com.github.benmanes com.google com.intellij"
              + " com.mongodb com.mysql com.zaxxer dev.statmem.agent dev.statmem.export"
              + " dev.statmem.junit dev.statmem.ledger dev.statmem.shaded dev.statmem.spring"
              + " dev.statmem.micrometer dev.statmem.jmh.profiler"
              + " dev.statmem.PropagatingExecutorService dev.statmem.RegionContext io.grpc"
              + " io.lettuce io.micrometer io.micronaut io.netty io.opentelemetry io.prometheus"
              + " io.quarkus io.reactivex io.undertow io.vertx jakarta kotlinx net.bytebuddy okhttp3"
              + " org.apache org.aspectj org.codehaus org.eclipse org.glassfish org.gradle org.h2"
              + " org.hibernate org.jboss org.junit org.openjdk org.postgresql org.slf4j"
              + " org.springframework org.testng org.xnio org.yaml reactor software.amazon"
              + " tools.jackson worker.org.gradle");

  /** A reversed domain name, or else the first part of a package. */
  private static final Pattern ORGANISATION =
      Pattern.compile("((io|com)\\.github\\.|(com|org|net|dev|edu|gov|[a-z]{2})\\.)?[^.]+(?=\\.)");

  private static final String RELOCATED_NETTY = ".io.netty.";

  private static final int MAX_NAMED = 4;

  private final List<String> packages;
  private final boolean guessed;

  /** The answers for the classes of one profile, which has each in many stacks. */
  private final Map<String, Owner> known = new HashMap<>();

  private OwnCode(List<String> packages, boolean guessed) {
    this.packages = packages.stream().map(name -> name.replaceFirst("[.*]+$", "")).toList();
    this.guessed = guessed;
  }

  /** Takes packages or classes such as {@code com.shop}, each with all that is under it. */
  public static OwnCode of(List<String> packages) {
    return new OwnCode(packages, false);
  }

  /** Takes the packages that the profile names, or else guesses them from its stacks. */
  public static OwnCode of(Profile profile) {
    List<String> named = profile.health().ownPackages();
    OwnCode own = named.isEmpty() ? new OwnCode(guess(profile), true) : of(named);
    for (Site site : profile.rows()) {
      for (Frame frame : site.key().stack()) {
        own.known.computeIfAbsent(frame.className(), own::classify);
      }
    }
    return own;
  }

  /**
   * Own code is where stacks begin: at the outermost frame that is no runtime's or known library's.
   * Where one of those is a {@code main} method in a package, the others are taken for unknown
   * libraries.
   */
  private static List<String> guess(Profile profile) {
    Map<String, Boolean> foreign = new HashMap<>();
    Set<String> entries = new TreeSet<>();
    Set<String> mains = new TreeSet<>();
    for (Site site : profile.rows()) {
      List<Frame> stack = site.key().stack();
      int depth = stack.size() - 1;
      while (depth >= 0
          && foreign.computeIfAbsent(stack.get(depth).className(), OwnCode::isForeign)) {
        depth--;
      }
      if (depth >= 0) {
        Frame entry = stack.get(depth);
        boolean main = entry.methodName().equals("main") && entry.className().contains(".");
        (main ? mains : entries).add(entry.className());
      }
    }
    Set<String> organisations = new TreeSet<>();
    for (String className : mains.isEmpty() ? entries : mains) {
      Matcher organisation = ORGANISATION.matcher(className);
      if (organisation.lookingAt()) {
        organisations.add(organisation.group());
      }
    }
    return new ArrayList<>(organisations);
  }

  public List<String> packages() {
    return packages;
  }

  public boolean isGuessed() {
    return guessed;
  }

  /** Returns a sentence that says what was guessed, or null if the packages were named. */
  public @Nullable String describeGuess() {
    if (!guessed) {
      return null;
    }
    String named = String.join(" and ", packages.subList(0, Math.min(MAX_NAMED, packages.size())));
    return "Own code is guessed to be "
        + (packages.isEmpty() ? "the unnamed package" : named)
        + (packages.size() > MAX_NAMED ? " and " + (packages.size() - MAX_NAMED) + " more." : ".");
  }

  public Owner ownerOf(String className) {
    Owner owner = known.get(className);
    return owner != null ? owner : classify(className);
  }

  /**
   * Returns the frame that names a stack: the innermost own one, else the innermost outside the
   * runtime, else the innermost. It is null for an empty stack.
   */
  public @Nullable Frame namingFrame(List<Frame> stack) {
    Frame library = null;
    for (Frame frame : stack) {
      Owner owner = ownerOf(frame.className());
      if (owner == Owner.OWN) {
        return frame;
      }
      if (library == null && owner == Owner.LIBRARY) {
        library = frame;
      }
    }
    return library != null || stack.isEmpty() ? library : stack.get(0);
  }

  private Owner classify(String className) {
    boolean own =
        guessed
            ? !className.contains(".") || (isUnder(className, packages) && !isForeign(className))
            : isUnder(className, packages);
    return own ? Owner.OWN : isUnder(className, RUNTIME) ? Owner.RUNTIME : Owner.LIBRARY;
  }

  private static boolean isForeign(String className) {
    return isUnder(className, RUNTIME)
        || isUnder(className, LIBRARIES)
        || className.contains(RELOCATED_NETTY);
  }

  private static boolean isUnder(String className, List<String> packages) {
    for (String name : packages) {
      if (className.startsWith(name)
          && (className.length() == name.length()
              || ".$".indexOf(className.charAt(name.length())) >= 0)) {
        return true;
      }
    }
    return false;
  }

  private static List<String> names(String words) {
    return List.of(words.split(" ", -1));
  }
}
