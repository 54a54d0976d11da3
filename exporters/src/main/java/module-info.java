import org.jspecify.annotations.NullMarked;

/** Writes and reads profiles, and serves them over HTTP. */
@NullMarked
@SuppressWarnings("module") // dev.statmem.junit is built after this module.
module dev.statmem.export {
  requires transitive dev.statmem;
  requires dev.statmem.ledger;
  requires com.fasterxml.jackson.core;
  requires static jdk.httpserver;

  exports dev.statmem.export;
  exports dev.statmem.export.http;
  exports dev.statmem.export.spi to
      dev.statmem.junit;
  exports dev.statmem.export.text to
      dev.statmem.junit;
}
