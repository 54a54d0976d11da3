import org.jspecify.annotations.NullMarked;

/** The accounting that the sampler and the replay of a log share. Programs don't call it. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module dev.statmem.ledger {
  requires transitive dev.statmem;

  exports dev.statmem.ledger to
      dev.statmem.sampler,
      dev.statmem.export,
      dev.statmem.junit;
  exports dev.statmem.ledger.compare to
      dev.statmem.sampler,
      dev.statmem.export,
      dev.statmem.junit;
  exports dev.statmem.ledger.naming to
      dev.statmem.sampler,
      dev.statmem.export;
  exports dev.statmem.ledger.verdict to
      dev.statmem.sampler,
      dev.statmem.export;
  exports dev.statmem.ledger.log to
      dev.statmem.sampler,
      dev.statmem.export;
}
