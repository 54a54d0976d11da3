package dev.statmem.ledger.naming;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives generated classes names that are the same for each of a kind, and in every run. */
public final class ClassNames {
  /** A hidden class's address, and before it the counter of a lambda on JDK 17. */
  private static final String HIDDEN = "(?<=\\$\\$Lambda)\\$\\d+|/0x\\p{XDigit}+";

  /** The JDK numbers its proxies and its classes for reflection in the order that it makes them. */
  private static final String OF_THE_JDK =
      "(?<=Generated(?:Method|Constructor|SerializationConstructor)Accessor|\\$Proxy)\\d+";

  /** Groovy's scripts, ByteBuddy's and Mockito's random suffixes, and Javassist's counters. */
  private static final String OF_LIBRARIES =
      "(?<=^Script|^script)\\d+|(?<=\\$ByteBuddy\\$|\\$MockitoMock\\$|\\$HibernateProxy\\$)\\p{Alnum}+"
          + "|(?<=_\\$\\$_jvst)\\w+";

  /** Nobody types a hash into a class's name. A long number may well be a date. */
  private static final String HASH =
      "(?<=[_$])(?=[a-f]*\\d)(?=\\d*[a-f])[0-9a-f]{7,}(?!\\p{Alnum})";

  private static final Pattern SERIAL =
      Pattern.compile(String.join("|", HIDDEN, OF_THE_JDK, OF_LIBRARIES, HASH));

  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private record Known(String name, String stable) {}

  /** The pattern costs microseconds. Threads may race, since an entry never changes. */
  private static final @Nullable Known[] KNOWN = new Known[2_048];

  private ClassNames() {}

  /** As {@link #stable}, with a star for any number after the package, as generators count up. */
  public static String family(String name) {
    String stable = stable(name);
    int simple = stable.lastIndexOf('.') + 1;
    String start = stable.startsWith("jdk.proxy") ? "jdk.proxy." : stable.substring(0, simple);
    return start + NUMBER.matcher(stable.substring(simple)).replaceAll("*");
  }

  /** Returns the name of a class, or of its source file, without serial numbers. */
  public static String stable(String name) {
    int slot = name.hashCode() & (KNOWN.length - 1);
    Known known = KNOWN[slot];
    if (known == null || !known.name.equals(name)) {
      known = new Known(name, SERIAL.matcher(name).replaceAll(""));
      KNOWN[slot] = known;
    }
    return known.stable;
  }
}
