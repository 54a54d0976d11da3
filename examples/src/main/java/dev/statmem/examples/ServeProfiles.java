package dev.statmem.examples;

import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.export.http.Endpoint;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Works until it is stopped, and serves its profiles on the port given, or on 6060. */
public final class ServeProfiles {
  private static final int SESSIONS_KEPT = 200;

  private final Deque<byte[]> sessions = new ArrayDeque<>();

  private ServeProfiles() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int port = args.length == 0 ? 6060 : Integer.parseInt(args[0]);
    try (Sampler sampler = Statmem.start();
        Endpoint endpoint = Endpoint.start(sampler, port)) {
      System.out.println("Open " + endpoint.uri() + " or run");
      System.out.println("  go tool pprof -top " + endpoint.uri() + "debug/pprof/heap?gc=1");
      ServeProfiles shop = new ServeProfiles();
      while (true) {
        shop.logIn();
        Thread.sleep(5);
      }
    }
  }

  private void logIn() {
    try (Region unused = Statmem.region("login")) {
      sessions.addLast(new byte[64 << 10]);
      if (sessions.size() > SESSIONS_KEPT) {
        sessions.removeFirst();
      }
    }
  }
}
