package dev.statmem.examples.workloads;

import dev.statmem.Region;
import dev.statmem.Statmem;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A small shop in an in-memory H2 database. */
public final class H2Workload implements AutoCloseable {
  private static final int ORDERS_PER_ROUND = 2_000;
  private static final int CUSTOMERS = 500;

  private final Connection connection;
  private int orders;

  public H2Workload() throws SQLException {
    connection = DriverManager.getConnection("jdbc:h2:mem:");
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, item VARCHAR, cents BIGINT)");
      statement.execute("CREATE INDEX by_customer ON orders (customer)");
    }
  }

  /** Runs that many rounds on a new database, and returns a checksum of the answers. */
  public static long run(int rounds) {
    try (H2Workload shop = new H2Workload()) {
      long checksum = 0;
      for (int round = 0; round < rounds; round++) {
        checksum = checksum * 31 + shop.round();
      }
      return checksum;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Takes some orders and reports on the latest, in the regions "checkout" and "report". */
  public long round() throws SQLException {
    try (Region unused = Statmem.region("checkout")) {
      takeOrders();
    }
    try (Region unused = Statmem.region("report")) {
      return report();
    }
  }

  private void takeOrders() throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?)")) {
      for (int i = 0; i < ORDERS_PER_ROUND; i++) {
        int id = orders++;
        insert.setInt(1, id);
        insert.setInt(2, id * 7 % CUSTOMERS);
        insert.setString(3, "item-" + id % 97);
        insert.setLong(4, id % 10_000);
        insert.executeUpdate();
      }
    }
  }

  private long report() throws SQLException {
    long checksum = 0;
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT customer, UPPER(item), SUM(cents) FROM orders WHERE id >= ? GROUP BY customer, item ORDER BY 3 DESC, 1, 2")) {
      query.setInt(1, orders - 2 * ORDERS_PER_ROUND);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          checksum =
              checksum * 31 + rows.getInt(1) + rows.getString(2).hashCode() + rows.getLong(3);
        }
      }
    }
    return checksum;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
