import org.jspecify.annotations.NullMarked;

/** Allocation reports and budgets for JUnit 5. */
@NullMarked
module dev.statmem.junit {
  requires transitive org.junit.jupiter.api;
  requires dev.statmem.export;
  requires dev.statmem.ledger;
  requires jdk.management;
  requires net.bytebuddy;

  exports dev.statmem.junit;

  provides org.junit.jupiter.api.extension.Extension with
      dev.statmem.junit.StatmemExtension;
}
