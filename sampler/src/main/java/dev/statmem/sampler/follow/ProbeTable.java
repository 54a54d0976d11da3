package dev.statmem.sampler.follow;

import static dev.statmem.sampler.follow.Probe.Place.AFTER_CALL;
import static dev.statmem.sampler.follow.Probe.Place.BEFORE_CALL;
import static dev.statmem.sampler.follow.Probe.Place.ENTRY;
import static dev.statmem.sampler.follow.Probe.Place.EXIT;
import static dev.statmem.sampler.follow.Probe.Place.FIRST_CALL;
import static dev.statmem.sampler.follow.Probe.Place.RETURN;
import static dev.statmem.sampler.follow.StatmemTasks.CALLED;
import static dev.statmem.sampler.follow.StatmemTasks.ENDS;
import static dev.statmem.sampler.follow.StatmemTasks.FORKED;
import static dev.statmem.sampler.follow.StatmemTasks.FORK_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.POOL_TASK_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.POOL_TASK_ENDS;
import static dev.statmem.sampler.follow.StatmemTasks.QUEUED;
import static dev.statmem.sampler.follow.StatmemTasks.REJECTED;
import static dev.statmem.sampler.follow.StatmemTasks.REMOVED;
import static dev.statmem.sampler.follow.StatmemTasks.RESUMES;
import static dev.statmem.sampler.follow.StatmemTasks.SCHEDULED;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_ADDED;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_ENDS;
import static dev.statmem.sampler.follow.StatmemTasks.SUSPENDS;
import static dev.statmem.sampler.follow.StatmemTasks.TASK_THREAD_STARTS;
import static dev.statmem.sampler.follow.StatmemTasks.THREAD_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.THREAD_STARTS;
import static dev.statmem.sampler.follow.StatmemTasks.WORKER_BEGINS;

import dev.statmem.sampler.follow.Probe.Place;
import dev.statmem.sampler.follow.Probe.Push;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * The probes of each class. A method that is running keeps its old code when its class is woven, so
 * no probe relies on the loop of a pool's worker.
 */
final class ProbeTable {
  private static final int JDK = Runtime.version().feature();
  private static final String CONCURRENT = "java/util/concurrent/";
  private static final String POOL = CONCURRENT + "ThreadPoolExecutor";
  private static final String FORK_JOIN_POOL = CONCURRENT + "ForkJoinPool";
  private static final String FUTURE = CONCURRENT + "CompletableFuture$";
  private static final String CONTINUATION = "kotlin/coroutines/Continuation";
  private static final String OBJECT = "Ljava/lang/Object;";

  /** The kinds of stage that run the program's code. */
  private static final String STAGES =
      "UniApply UniAccept UniRun UniWhenComplete UniHandle UniExceptionally UniCompose"
          + " UniComposeExceptionally BiApply BiAccept BiRun OrApply OrAccept OrRun";

  private static final Push THIS = local(0);
  private static final Push TOP = code -> code.visitInsn(Opcodes.DUP);
  private static final Push ZERO = code -> code.visitInsn(Opcodes.ICONST_0);

  final Map<String, List<Probe>> byClass = new HashMap<>();

  /** The list that is being filled. */
  private List<Probe> probes = new ArrayList<>();

  ProbeTable() {
    pools();
    forkJoin();
    stages();
    threads();
    coroutines();
  }

  private void pools() {
    Push pool = THIS.hash();
    in(POOL);
    // Not at the entry, where another agent may be about to swap the task for its wrapper.
    beside("execute", FIRST_CALL, "workerCountOf", QUEUED, local(1), pool);
    at("reject", ENTRY, REJECTED, local(1), pool);
    at("remove", RETURN, REMOVED, TOP.then(local(1)).filter("onlyIf", "Z" + OBJECT), pool);
    at("runWorker", ENTRY, WORKER_BEGINS, THIS, ZERO);
    Push firstTask = local(1).field(POOL + "$Worker", "firstTask", "Ljava/lang/Runnable;");
    at("runWorker", ENTRY, POOL_TASK_BEGINS, firstTask, pool);
    at("getTask", ENTRY, POOL_TASK_ENDS, THIS, ZERO);
    at("getTask", RETURN, POOL_TASK_BEGINS, TOP, pool);
    // For a worker that was waiting in the old getTask.
    at("beforeExecute", ENTRY, POOL_TASK_BEGINS, local(2), pool);
    at("processWorkerExit", ENTRY, POOL_TASK_ENDS, THIS, ZERO);

    in(POOL + "$DiscardOldestPolicy");
    beside("rejectedExecution", AFTER_CALL, "poll", REMOVED, TOP, local(2).hash());

    in(CONCURRENT + "ScheduledThreadPoolExecutor");
    at("delayedExecute", ENTRY, SCHEDULED, local(1), pool);

    in("java/util/Timer");
    Push period = code -> code.visitVarInsn(Opcodes.LLOAD, 4);
    at("sched", ENTRY, QUEUED, local(1).then(period).filter("onlyOnce", OBJECT + "J"), ZERO);

    in("java/util/TimerThread");
    beside("mainLoop", BEFORE_CALL, "run", POOL_TASK_BEGINS, TOP, ZERO);
    beside("mainLoop", AFTER_CALL, "run", POOL_TASK_ENDS, THIS, ZERO);
  }

  private void forkJoin() {
    in(CONCURRENT + "ForkJoinTask");
    at("fork", ENTRY, FORKED, THIS, ZERO);
    at("doExec", ENTRY, FORK_BEGINS, THIS, ZERO);
    at("doExec", EXIT, ENDS, THIS, ZERO);
    for (String method : List.of("invoke", "quietlyInvoke", "invokeAll")) {
      beside(method, BEFORE_CALL, "doExec", CALLED, TOP, ZERO);
    }

    in(FORK_JOIN_POOL);
    Push factory =
        THIS.field(
            FORK_JOIN_POOL, "factory", "L" + FORK_JOIN_POOL + "$ForkJoinWorkerThreadFactory;");
    Push work = factory.filter("onlyWork", OBJECT + OBJECT);
    at("externalSubmit", ENTRY, FORKED, local(1).then(work), ZERO);
    if (JDK >= 19) {
      at("poolSubmit", ENTRY, FORKED, local(2).then(work), ZERO);
    }
    if (JDK >= 25) {
      Push period =
          local(1).field(CONCURRENT + "DelayScheduler$ScheduledForkJoinTask", "nextDelay", "J");
      Push once = local(1).then(period).filter("onlyOnce", OBJECT + "J");
      at("scheduleDelayedTask", ENTRY, FORKED, once.then(work), ZERO);
    }
  }

  private void stages() {
    Push isLive = THIS.call(Opcodes.INVOKEVIRTUAL, FUTURE + "Completion", "isLive", "()Z");
    for (String stage : STAGES.split(" ", -1)) {
      stage(stage, "tryFire", isLive);
    }
    stage("AsyncSupply", "run", ZERO);
    stage("AsyncRun", "run", ZERO);
  }

  private void stage(String name, String method, Push mayRunAgain) {
    in(FUTURE + name);
    at("<init>", RETURN, STAGE_ADDED, THIS, ZERO);
    at(method, ENTRY, STAGE_BEGINS, THIS, ZERO);
    at(method, EXIT, STAGE_ENDS, THIS, mayRunAgain);
  }

  private void threads() {
    in("java/lang/Thread");
    beside("start", BEFORE_CALL, "start0", THREAD_STARTS, THIS, ZERO);

    in("java/lang/VirtualThread");
    beside("start", BEFORE_CALL, "setThreadContainer", THREAD_STARTS, THIS, ZERO);
    at("run", ENTRY, THREAD_BEGINS, THIS, ZERO);
    beside("run", BEFORE_CALL, "popAll", ENDS, THIS, ZERO);

    for (String name :
        List.of(CONCURRENT + "ThreadPerTaskExecutor", "jdk/internal/misc/ThreadFlock")) {
      in(name);
      at("start(Ljava/lang/Thread;)", ENTRY, TASK_THREAD_STARTS, local(1), ZERO);
    }
  }

  /** A coroutine asks for its dispatcher's wrapper whenever it starts or is about to suspend. */
  private void coroutines() {
    in("kotlin/coroutines/jvm/internal/ContinuationImpl");
    at("intercepted", ENTRY, SUSPENDS, THIS, ZERO);

    in("kotlin/coroutines/jvm/internal/BaseContinuationImpl");
    String empty = "kotlin/coroutines/EmptyCoroutineContext";
    Push noContext =
        code -> code.visitFieldInsn(Opcodes.GETSTATIC, empty, "INSTANCE", "L" + empty + ";");
    Push isSequence =
        noContext
            .then(THIS)
            .call(
                Opcodes.INVOKEINTERFACE,
                CONTINUATION,
                "getContext",
                "()Lkotlin/coroutines/CoroutineContext;")
            .call(Opcodes.INVOKEVIRTUAL, "java/lang/Object", "equals", "(" + OBJECT + ")Z");
    at("resumeWith", ENTRY, RESUMES, THIS, isSequence);
    at("resumeWith", EXIT, ENDS, THIS, ZERO);

    // A scope's caller does not ask. It is resumed by the last of the scope's children.
    String scope = "kotlinx/coroutines/internal/ScopeCoroutine";
    Push caller = THIS.field(scope, "uCont", "L" + CONTINUATION + ";");
    in(scope);
    at("<init>", RETURN, SUSPENDS, caller, ZERO);

    in("kotlinx/coroutines/DispatchedCoroutine");
    at("afterResume", ENTRY, RESUMES, caller, ZERO);
    at("afterResume", EXIT, ENDS, caller, ZERO);
  }

  private static Push local(int slot) {
    return code -> code.visitVarInsn(Opcodes.ALOAD, slot);
  }

  private void in(String className) {
    probes = new ArrayList<>();
    byClass.put(className, probes);
  }

  private void at(String method, Place place, int event, Push subject, Push detail) {
    beside(method, place, "", event, subject, detail);
  }

  private void beside(
      String method, Place place, String callee, int event, Push subject, Push detail) {
    probes.add(new Probe(method, place, callee, event, subject, detail));
  }
}
