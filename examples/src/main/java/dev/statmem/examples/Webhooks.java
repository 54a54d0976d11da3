package dev.statmem.examples;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.UUID;

/**
 * A program that knows nothing of Statmem, to run under the agent. For 15 seconds it reads events
 * whose types it has never heard of. It keeps none, but Jackson caches each type's name for good.
 */
public final class Webhooks {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, defaultImpl = Event.class)
  record Event(int cents) {}

  private Webhooks() {}

  private static Event receive() throws IOException {
    String type = "https://partner.example/schemas/payments/" + UUID.randomUUID();
    return MAPPER.readValue("{\"@type\":\"" + type + "\",\"cents\":5}", Event.class);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    long endNanos = System.nanoTime() + 15_000_000_000L;
    long cents = 0;
    while (System.nanoTime() - endNanos < 0) {
      for (int i = 0; i < 100; i++) {
        cents += receive().cents();
      }
      Thread.sleep(8);
    }
    System.out.println("Received " + cents + " cents.");
  }
}
