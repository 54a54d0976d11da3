import org.jspecify.annotations.NullMarked;

/** What programs call, and the profile model. */
@NullMarked
@SuppressWarnings({"module", "exports"}) // The modules named below are built after this one.
module dev.statmem {
  requires static transitive org.jspecify;

  exports dev.statmem;
  exports dev.statmem.internal.model to
      dev.statmem.ledger,
      dev.statmem.sampler,
      dev.statmem.export,
      dev.statmem.junit;
  exports dev.statmem.internal.spi to
      dev.statmem.ledger,
      dev.statmem.sampler,
      dev.statmem.export,
      dev.statmem.junit,
      dev.statmem.micrometer,
      dev.statmem.spring;

  // An agent or a copy of the API in another class loader reads the version there.
  opens dev.statmem.internal;

  uses dev.statmem.internal.spi.SamplerProvider;
}
