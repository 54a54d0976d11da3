package dev.statmem.sampler.bytecode;

import dev.statmem.sampler.engine.EngineUnavailableException;
import dev.statmem.sampler.jvm.Jvm;
import java.lang.instrument.Instrumentation;
import net.bytebuddy.agent.ByteBuddyAgent;

/** Gets an {@link Instrumentation} in a JVM that was started without our agent. */
final class SelfAttach {
  private static final String AGENT_CURE = "start the JVM with -javaagent:statmem.jar.";

  private SelfAttach() {}

  /**
   * Attaches, unless that was done before.
   *
   * @throws EngineUnavailableException with the cause and the cure
   */
  static Instrumentation instrumentation() {
    try {
      return ByteBuddyAgent.getInstrumentation();
    } catch (IllegalStateException notAttachedYet) {
      return attach();
    }
  }

  private static Instrumentation attach() {
    // Asked first, because an attempt would take seconds to fail, and not say why.
    if (Jvm.flag("DisableAttachMechanism").equals("true")) {
      throw new EngineUnavailableException(
          "The bytecode engine can't attach to a JVM that runs with -XX:+DisableAttachMechanism."
              + " Drop that flag, or "
              + AGENT_CURE);
    }
    if (Jvm.flag("EnableDynamicAgentLoading").equals("false")) {
      throw new EngineUnavailableException(
          "This JVM denies the bytecode engine's agent. Add -XX:+EnableDynamicAgentLoading, or "
              + AGENT_CURE);
    }
    // Waiting for the process that attaches would fail on a thread that is marked interrupted.
    boolean interrupted = Thread.interrupted();
    try {
      return ByteBuddyAgent.install();
    } catch (RuntimeException | LinkageError e) {
      String cause =
          ModuleLayer.boot().findModule("jdk.attach").isEmpty()
              ? "The bytecode engine needs the module jdk.attach to attach to this JVM. Run on a"
                  + " full JDK with --add-modules jdk.attach, or "
              : "The bytecode engine could not attach to this JVM ("
                  + e
                  + "). Attaching starts a process and writes to the temporary folder. Allow both,"
                  + " or ";
      throw new EngineUnavailableException(cause + AGENT_CURE, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
