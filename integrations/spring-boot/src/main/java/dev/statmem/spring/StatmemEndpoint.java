package dev.statmem.spring;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Serves the page and the profiles below {@code /actuator/statmem}. Public for Actuator. */
@WebEndpoint(id = "statmem")
public final class StatmemEndpoint {
  private final ActuatorHandler handler;

  StatmemEndpoint(Sampling sampling) {
    handler = new ActuatorHandler(sampling);
  }

  /** Answers as Statmem's own endpoint does. */
  @ReadOperation(produces = "*/*")
  public WebEndpointResponse<Resource> read(
      @Selector(match = Selector.Match.ALL_REMAINING) String[] path)
      throws IOException, InterruptedException, ExecutionException {
    ServletRequestAttributes current =
        (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
    HttpServletRequest request = current.getRequest();
    HttpServletResponse response = Objects.requireNonNull(current.getResponse());
    return handler.answer(
        new ActuatorHandler.Request(
            request.getMethod(),
            String.join("/", path),
            request.getQueryString(),
            request::getHeader),
        response::setHeader);
  }
}
