package dev.statmem.examples.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes orders as JSON with Jackson, and reads them back as objects and as a tree. */
public final class JacksonWorkload {
  private static final int ORDERS_PER_ROUND = 1_000;
  private static final int BUFFER_BYTES = 8 << 10;
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** One line of an order. */
  public record Item(String sku, int quantity, BigDecimal price) {}

  /** The document that is written and read. */
  public record Order(long id, String customer, List<Item> items, Map<String, String> notes) {}

  private JacksonWorkload() {}

  /** Returns a checksum that depends only on the number of rounds. */
  public static long run(int rounds) {
    long checksum = 0;
    try {
      for (long id = 0; id < (long) rounds * ORDERS_PER_ROUND; id++) {
        String json = MAPPER.writeValueAsString(order(id));
        Order order = MAPPER.readValue(json, Order.class);
        JsonNode tree = MAPPER.readTree(MAPPER.writeValueAsBytes(order));
        checksum = 31 * checksum + json.hashCode() + tree.get("items").toString().hashCode();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum;
  }

  /** Handles one request as a service would, through a buffer of 8 KiB, and returns its length. */
  public static int request(long id) {
    try {
      ByteArrayOutputStream body = new ByteArrayOutputStream(BUFFER_BYTES);
      MAPPER.writeValue(body, order(id));
      Order order = MAPPER.readValue(body.toByteArray(), Order.class);
      return MAPPER.readTree(MAPPER.writeValueAsString(order)).toString().length();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Order order(long id) {
    List<Item> items = new ArrayList<>();
    for (int line = 0; line <= id % 12; line++) {
      items.add(new Item("sku-" + (id * 7 + line) % 997, line + 1, BigDecimal.valueOf(id, 2)));
    }
    return new Order(
        id, "customer " + id % 101, items, Map.of("delivery", "door \u2116 " + id % 40));
  }
}
