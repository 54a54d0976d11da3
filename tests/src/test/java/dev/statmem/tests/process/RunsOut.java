package dev.statmem.tests.process;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Runs out of something, and then dies, or catches that and halts once it sees a file. */
final class RunsOut {
  private static final List<Object> KEPT = new ArrayList<>();

  private RunsOut() {}

  public static void main(String[] args) throws Exception {
    java.io.File report = new java.io.File("a.txt");
    boolean catches = args[1].equals("catches");
    Runtime runtime = Runtime.getRuntime();
    MemoryPoolMXBean[] pools =
        ManagementFactory.getMemoryPoolMXBeans().toArray(new MemoryPoolMXBean[0]);
    // Loads what the rest needs.
    pools[0].getUsage();
    report.exists();
    Thread.sleep(300);
    if (args[0].equals("second")) {
      failInTheJdkAlone();
    }
    try {
      exhaust(args[0]);
    } catch (OutOfMemoryError error) {
      if (!catches) {
        throw error;
      }
      while (!report.exists()) {
        Thread.sleep(20);
      }
      Thread.sleep(200);
      for (int i = 0; i < pools.length; i++) {
        pools[i].getUsage(); // It throws if more is committed than it takes the limit to be.
      }
      runtime.halt(0);
    }
  }

  /** Has a thread run out that has no frame of the program's. */
  private static void failInTheJdkAlone() throws Exception {
    MethodHandle tooLarge =
        MethodHandles.insertArguments(MethodHandles.arrayConstructor(byte[].class), 0, 800 << 20);
    Thread thread =
        new Thread(
            new FutureTask<>(MethodHandleProxies.asInterfaceInstance(Runnable.class, tooLarge), 0));
    thread.start();
    thread.join();
  }

  private static void exhaust(String what) throws IOException {
    Generated loader = new Generated();
    KEPT.add(loader);
    for (int i = 0; ; i++) {
      switch (what) {
        case "metaspace" -> loader.define(i);
        case "direct" -> KEPT.add(ByteBuffer.allocateDirect(3 << 20));
        case "heap", "second" -> KEPT.add(new long[(900 << 20) / 8]);
        default -> {
          Files.writeString(Path.of("no-threads"), "");
          new Thread(() -> {}).start();
        }
      }
    }
  }
}
