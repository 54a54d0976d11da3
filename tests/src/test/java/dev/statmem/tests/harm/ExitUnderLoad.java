package dev.statmem.tests.harm;

import dev.statmem.Sampler;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.tests.contract.Kit;
import java.io.IOException;
import java.io.OutputStream;

/** Exports in a loop under constant collections, then exits while threads still allocate. */
public final class ExitUnderLoad {
  static final int EXIT_CODE = 42;

  private ExitUnderLoad() {}

  public static void main(String[] args) throws IOException {
    Sampler sampler = Kit.sampler(16 * Kit.KIB);
    for (int i = 0; i < 4; i++) {
      new Thread(() -> Kit.churn(Long.MAX_VALUE, 512)).start();
    }
    for (int i = 0; i < 5; i++) {
      Profiles.write(sampler.snapshotAfterGc(), Format.PPROF, OutputStream.nullOutputStream());
    }
    System.exit(EXIT_CODE);
  }
}
