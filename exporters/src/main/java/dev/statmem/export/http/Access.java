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
