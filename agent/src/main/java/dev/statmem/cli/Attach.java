package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.agent.attach.Visit;
import dev.statmem.agent.attach.VisitFolder;
import dev.statmem.agent.attach.VisitFolder.Message;
import dev.statmem.export.Profiles;
import dev.statmem.export.spi.Reports;
import dev.statmem.internal.spi.Quantities;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "attach",
    description = {
      "Profiles a running JVM of this user, or without PID lists them.",
      "It samples objects made after the attach, and watches them for a leak. --holders explains"
          + " the older heap too. Ctrl-C ends it early. A sampler that is running there already is read, and goes on."
    },
    footer = {
      "  statmem attach 4711 --duration 30s --out app.html",
      "  statmem attach 4711 --duration 5m --holders"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Attach implements Callable<Integer> {
  private static final Duration DEFAULT_DURATION = Duration.ofSeconds(30);
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Duration END_LIMIT = Duration.ofMinutes(30);
  private static final long POLL_MILLIS = 50;

  @Spec private CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "PID", description = "The JVM's process id.")
  private @Nullable Long pid;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long to sample (default: 30s).")
  private @Nullable String duration;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write this file in place of the text report: " + Reports.ENDINGS)
  private List<Path> outs = new ArrayList<>();

  private final SamplingOptions sampling = new SamplingOptions();

  @SuppressWarnings({"UnusedVariable", "FieldCanBeFinal"}) // picocli reads it.
  @Mixin
  private CommandSpec samplingMixin = sampling.mixin();

  @Mixin private View view;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new IOException(
          "This Java runtime lacks the module jdk.attach. Run the command with a full JDK.");
    }
    if (pid == null) {
      list();
      return 0;
    }
    String options;
    Duration given;
    try {
      options = sampling.forAgent();
      given = duration == null ? null : Quantities.duration(duration);
      Visit.check(options, outs);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
    Target target = Target.of(pid);
    Profile profile;
    try (Attachment attachment = new Attachment(target)) {
      attachment.begin(options);
      Interruption.expect();
      profile = follow(target, attachment.folder, given);
    }
    deliver(profile);
    return 0;
  }

  private void list() {
    Map<Long, String> jvms = Target.list();
    if (jvms.isEmpty()) {
      tell("This user runs no other JVM.");
    }
    jvms.forEach(
        (id, what) -> spec.commandLine().getOut().println(id + " " + Reports.printable(what)));
  }

  private Profile follow(Target target, VisitFolder folder, @Nullable Duration given)
      throws IOException, InterruptedException {
    Message first =
        await(target, folder, START_LIMIT, Message.STARTED, Message.READING, Message.DONE);
    if (first == Message.STARTED) {
      tell(
          ("Attached to process "
                  + pid
                  + ". Only objects made from now on are sampled. Ctrl-C ends early. "
                  + folder.receive(first))
              .strip());
      sample(target, folder, given == null ? DEFAULT_DURATION : given);
    } else if (first == Message.READING) {
      tell(
          "Process "
              + pid
              + " has a sampler already. The profile covers its whole run, with its settings,"
              + " and it goes on running.");
      String ignored = folder.receive(first);
      if (ignored != null && !ignored.isEmpty()) {
        tell("That sampler ignores --" + ignored + ".");
      }
      boolean marks = spec.commandLine().getParseResult().hasMatchedOption("--mark-every");
      Duration usual = marks ? DEFAULT_DURATION : Duration.ZERO;
      sample(target, folder, given == null ? usual : given);
    }
    if (folder.receive(Message.DONE) == null && target.isAlive()) {
      tell("Taking the profile.");
      folder.send(Message.STOP, "");
    }
    await(target, folder, END_LIMIT, Message.DONE);
    String failure = folder.receive(Message.FAILED);
    if (failure != null && !Files.exists(folder.profile())) {
      throw target.refusal(" gave no profile. " + failure);
    }
    for (String remark : new String[] {failure, folder.receive(Message.DONE)}) {
      if (remark != null && !remark.isEmpty()) {
        tell(remark);
      }
    }
    Profile profile = Profiles.read(folder.profile());
    if (profile.health().failed()) {
      throw target.refusal(" could not take a snapshot: " + profile.health().notes());
    }
    return profile;
  }

  private void sample(Target target, VisitFolder folder, Duration length)
      throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    long stepSeconds = Math.max(1, Math.min(60, length.toSeconds() / 10));
    long toldSeconds = 0;
    while (!Interruption.hasCome() && target.isAlive() && folder.receive(Message.DONE) == null) {
      Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
      if (elapsed.compareTo(length) >= 0) {
        return;
      } else if (elapsed.toSeconds() >= toldSeconds + stepSeconds) {
        toldSeconds = elapsed.toSeconds();
        tell(toldSeconds + " s of " + length.toSeconds() + " s");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** Returns the first of these that the target has sent. */
  private static Message await(
      Target target, VisitFolder folder, Duration limit, Message... messages)
      throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    while (true) {
      boolean gone = !target.isAlive() || !Files.exists(folder.path());
      for (Message message : messages) {
        if (folder.receive(message) != null) {
          return message;
        }
      }
      if (gone) {
        throw target.refusal(
            " has ended, or can't write to its temporary folder, so there is no profile.");
      }
      if (System.nanoTime() - startNanos > limit.toNanos()) {
        throw target.refusal(
            " has not answered for "
                + limit.toMinutes()
                + " minutes. It may be stopped or out of memory, and takes Statmem out once it runs again.");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /**
   * A file that can't be written costs nothing: the others are tried, and the report is printed.
   */
  private void deliver(Profile taken) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    Profile profile = view.withOwnPackages(view.of(taken));
    IOException failure = null;
    for (Path file : outs) {
      try {
        Profiles.write(profile, file);
        tell("Wrote " + file + ".");
      } catch (IOException e) {
        failure = e;
      }
    }
    if (outs.isEmpty() || failure != null) {
      view.reports(out).report(profile);
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void tell(String message) {
    Main.tell(spec.commandLine().getErr(), message);
  }
}
