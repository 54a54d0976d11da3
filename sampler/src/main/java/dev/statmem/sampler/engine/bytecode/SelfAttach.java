package dev.statmem.sampler.engine.bytecode;

import dev.statmem.sampler.jvm.EngineUnavailableException;
import dev.statmem.sampler.jvm.Jvm;
import java.lang.instrument.Instrumentation;
import java.lang.module.ModuleFinder;
import java.util.List;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.ByteBuddyAgent.AttachmentProvider.Accessor;

/** Gets an {@link Instrumentation} in a JVM that was started without our agent. */
final class SelfAttach {
  private static final String ATTACH_MODULE = "jdk.attach";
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
    boolean resolved = ModuleLayer.boot().findModule(ATTACH_MODULE).isPresent();
    if (!resolved && ModuleFinder.ofSystem().find(ATTACH_MODULE).isEmpty()) {
      throw new EngineUnavailableException(
          "This Java runtime lacks the module jdk.attach, which the bytecode engine attaches with."
              + " Use a full JDK, link the runtime with --add-modules jdk.attach, or "
              + AGENT_CURE);
    }
    // Waiting for the process that attaches would fail on a thread that is marked interrupted.
    boolean interrupted = Thread.interrupted();
    try {
      return resolved ? ByteBuddyAgent.install() : ByteBuddyAgent.install(FromOutside::new);
    } catch (RuntimeException | LinkageError e) {
      throw new EngineUnavailableException(
          "The bytecode engine could not attach to this JVM ("
              + e
              + "). Attaching starts a process and writes to the temporary folder. Allow both, or "
              + AGENT_CURE,
          e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A modular program rarely resolves jdk.attach, but a second JVM of the same runtime does. */
  private static final class FromOutside implements Accessor {
    @Override
    public boolean isAvailable() {
      return true;
    }

    @Override
    public boolean isExternalAttachmentRequired() {
      return true;
    }

    @Override
    public Class<?> getVirtualMachineType() {
      throw new IllegalStateException(ATTACH_MODULE + " is not resolved in this JVM");
    }

    @Override
    public ExternalAttachment getExternalAttachment() {
      return new ExternalAttachment("com.sun.tools.attach.VirtualMachine", List.of());
    }
  }
}
