package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who may read profiles: whoever has the token, or with no token this machine alone. */
final class Access {
  /**
   * A web page can point a name of its own at 127.0.0.1, and have the browser read from us. Its
   * requests carry that name. It has no token, so with one any name will do.
   */
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile(
          "(?i)(localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::1|(0{1,4}:){7}0{0,3}1)])(:\\d{1,5})?");

  private Access() {}

  static String checkToken(String token) {
    Objects.requireNonNull(token, "token is null; pass a long random text");
    if (token.isEmpty() || !token.chars().allMatch(letter -> letter > ' ' && letter <= '~')) {
      throw new IllegalArgumentException(
          "A token must be printable ASCII without spaces, and not empty.");
    }
    return token;
  }

  static void check(ProfileHandler.Exchange exchange, @Nullable String token) throws Refusal {
    if (token != null) {
      byte[] offered = offeredToken(exchange.header("Authorization")).getBytes(UTF_8);
      if (!MessageDigest.isEqual(offered, token.getBytes(UTF_8))) {
        throw new Refusal(
            401,
            "Send the token, as 'Authorization: Bearer TOKEN' or as the password of any user.",
            Map.of("WWW-Authenticate", "Basic realm=\"Statmem\""));
      }
      return;
    }
    if (!exchange.isFromLoopback()) {
      throw new Refusal(403, "With no token set, profiles are served over loopback only.");
    }
    String host = exchange.header("Host");
    if (host == null || !LOOPBACK_HOST.matcher(host).matches()) {
      throw new Refusal(
          403, "With no token set, the Host header must be localhost or a loopback address.");
    }
  }

  /**
   * Refuses a pause that a page of another site asks for. Such a page can't read the answer, but
   * the browser sends its request from this machine, and with any password that it remembers.
   */
  static void checkMayPause(ProfileHandler.Exchange exchange) throws Refusal {
    if (mayComeFromAnotherSite(exchange)) {
      throw new Refusal(
          403,
          "gc=1 and holders=1 pause the program, and this request may come from a page of another"
              + " site. Open the report page without them, and use its buttons.");
    }
  }

  private static boolean mayComeFromAnotherSite(ProfileHandler.Exchange exchange) {
    String site = exchange.header("Sec-Fetch-Site");
    if (site != null) {
      // "none" is an address that the user typed. "same-site" includes other ports of this host.
      return !site.equals("same-origin") && !site.equals("none");
    }
    // Browsers send that header only over TLS and to loopback. Elsewhere our page adds this one,
    // which they let no other site add.
    if ("Statmem".equals(exchange.header("X-Requested-With"))) {
      return false;
    }
    String origin = exchange.header("Origin");
    String page = origin != null ? origin : exchange.header("Referer");
    if (page != null) {
      String host = page.replaceFirst("^https?://([^/]*).*", "$1");
      return !host.equalsIgnoreCase(exchange.header("Host"));
    }
    // A page can withhold its address, so only what is no browser may go without one. PowerShell
    // calls itself Mozilla too, but names no language.
    String agent = exchange.header("User-Agent");
    return agent != null
        && agent.startsWith("Mozilla/")
        && exchange.header("Accept-Language") != null;
  }

  /** Returns the token in an Authorization header, or an empty text. */
  private static String offeredToken(@Nullable String authorization) {
    String[] words = authorization == null ? new String[0] : authorization.strip().split(" +", 2);
    if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
      return words[1];
    }
    if (words.length == 2 && words[0].equalsIgnoreCase("Basic")) {
      try {
        String userAndPassword = new String(Base64.getDecoder().decode(words[1]), UTF_8);
        return userAndPassword.substring(userAndPassword.indexOf(':') + 1);
      } catch (IllegalArgumentException notBase64) {
        return "";
      }
    }
    return "";
  }
}
