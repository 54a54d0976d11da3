package dev.statmem.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.MappingMatch;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/**
 * A request that Spring's conditions can look at without changing it. Its parameters are those of
 * the query, since the container would read a form's body for them, and it keeps no attribute.
 */
final class Preview extends HttpServletRequestWrapper {
  private @Nullable Map<String, String[]> parameters;

  Preview(HttpServletRequest request) {
    super(request);
  }

  /** Returns the path below the dispatcher servlet, as it was sent. */
  String pathBelowServlet() {
    boolean prefixed = getHttpServletMapping().getMappingMatch() == MappingMatch.PATH;
    int start = getContextPath().length() + (prefixed ? getServletPath().length() : 0);
    return getRequestURI().substring(start);
  }

  /** Returns whether parameters were asked for, and the body may have more of them. */
  boolean lackedTheBody() {
    return parameters != null
        && (StringUtils.startsWithIgnoreCase(getContentType(), "multipart/")
            || StringUtils.startsWithIgnoreCase(
                getContentType(), MediaType.APPLICATION_FORM_URLENCODED_VALUE));
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (parameters == null) {
      parameters = new HashMap<>();
      for (String pair : StringUtils.tokenizeToStringArray(getQueryString(), "&")) {
        String[] parts = pair.split("=", 2);
        String name = URLDecoder.decode(parts[0], UTF_8);
        String value = parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "";
        // Conditions look at the first value alone.
        parameters.putIfAbsent(name, new String[] {value});
      }
    }
    return parameters;
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null ? null : values[0];
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  /** Spring would keep the accepted media types here, which a filter may yet change. */
  @Override
  public void setAttribute(String name, @Nullable Object value) {}
}
