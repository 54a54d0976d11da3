import org.jspecify.annotations.NullMarked;

/** What programs call, and the profile model. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module dev.statmem {
  requires static transitive org.jspecify;

  exports dev.statmem;
  exports dev.statmem.internal to
      dev.statmem.sampler,
      dev.statmem.export,
      dev.statmem.junit;

  uses dev.statmem.internal.SamplerProvider;
}
