package dev.statmem.sampler.spi;

import dev.statmem.Profile;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.engine.bytecode.BytecodeEngine;
import dev.statmem.sampler.engine.bytecode.JavaBase;
import dev.statmem.sampler.engine.bytecode.NanConstants;
import dev.statmem.sampler.engine.bytecode.Retransformer;
import dev.statmem.sampler.intake.resource.BlockRehearsal;
import dev.statmem.sampler.shim.Mallocs;
import dev.statmem.sampler.shim.Shortages;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The agent's way into the sampler. */
public final class AgentSupport {
  private AgentSupport() {}

  /** Hands over the agent's instrumentation, so that the bytecode engine needs no self-attach. */
  public static void useInstrumentation(Instrumentation instrumentation) {
    BytecodeEngine.useInstrumentation(instrumentation);
  }

  /** Returns the copy of a class in {@code java.lang}, which is defined if this JVM lacks it. */
  public static Class<?> defineInJavaLang(Instrumentation instrumentation, Class<?> template) {
    return JavaBase.define(instrumentation, template);
  }

  /** Retransforms classes, and returns the names of those that the JVM refused. */
  public static List<String> retransform(Instrumentation instrumentation, List<Class<?>> classes) {
    List<String> refused = new ArrayList<>();
    new Retransformer(instrumentation).retransform(classes, refused::add);
    return refused;
  }

  /** Returns a class file without the NaN constants that each retransformation would multiply. */
  public static byte[] withoutRepeatedNans(byte[] classFile) {
    return NanConstants.merged(classFile);
  }

  /** Loads all that taking a block needs. It comes before any code is woven to do that. */
  public static void rehearseBlocks() {
    BlockRehearsal.run();
  }

  /**
   * Has every sampler follow other libraries' {@code malloc}, until {@link #stopMalloc}.
   *
   * @throws IllegalStateException with the cause, if that can't be done here
   */
  public static void followMalloc(long intervalBytes) {
    Mallocs.start(intervalBytes);
  }

  public static void stopMalloc() {
    Mallocs.stop();
  }

  /** Returns the message of the profile's {@code OutOfMemoryError}, unless that is the heap's. */
  public static @Nullable String errorOutsideHeap(Profile profile) {
    OutOfMemory error = profile.health().outOfMemory();
    return error == null || error.ofHeap() ? null : error.message();
  }

  /** Returns the limit that the user has set, or 0. */
  public static long metaspaceLimitBytes() {
    return Shortages.metaspaceLimitBytes();
  }

  public static void allowMetaspaceLoans() {
    Shortages.allowLoans();
  }

  /** Lets classes be loaded even if metaspace has run out, until {@link #returnMetaspace}. */
  public static void borrowMetaspace() {
    Shortages.borrowMetaspace();
  }

  /** The same, with a fresh loan. It is for the exit, so that loans don't add up. */
  public static void borrowMetaspaceAnew() {
    Shortages.borrowMetaspaceAnew();
  }

  public static void returnMetaspace() {
    Shortages.returnMetaspace();
  }

  /** Returns an unstarted daemon thread whose allocations are not sampled. */
  public static Thread newUnsampledThread(String name, Runnable work) {
    return new OwnThread(name, work);
  }
}
