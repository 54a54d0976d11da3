package dev.statmem.sampler.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Frame;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.resource.Resources;
import dev.statmem.sampler.shim.Mallocs;
import java.util.List;
import java.util.regex.Pattern;
import org.agrona.collections.Int2ObjectHashMap;

/** Takes in the blocks that the shim has picked in {@code malloc}. It belongs to the aggregator. */
public final class MallocSamples {
  private static final int BATCH = 256;

  /** A program that outruns the aggregator must not keep it from its other work. */
  private static final int MAX_BATCHES = 1_024;

  /** Libraries that come in a jar are unpacked under a new name for each run. */
  private static final Pattern PER_RUN = Pattern.compile("\\d{5,}");

  private final Resources resources;
  private final Regions regions;
  private final IntervalControl control;
  private final Recorder recorder;
  private final long[] words = new long[BATCH * Mallocs.WORDS];

  // The shim and the regions cap these.
  private final Int2ObjectHashMap<Capture> open = new Int2ObjectHashMap<>();
  private final Int2ObjectHashMap<List<Frame>> stacks = new Int2ObjectHashMap<>();
  private final Int2ObjectHashMap<String> libraries = new Int2ObjectHashMap<>();
  private final Int2ObjectHashMap<RegionPath> paths = new Int2ObjectHashMap<>();

  public MallocSamples(
      Resources resources, Regions regions, IntervalControl control, Recorder recorder) {
    this.resources = resources;
    this.regions = regions;
    this.control = control;
    this.recorder = recorder;
  }

  void drain(Admission admission, LiveTable live) {
    if (!Mallocs.isOn()) {
      return;
    }
    Channel channel = resources.channel(OffHeap.MALLOC);
    Mallocs.setInterval(resources.intervalBytes(channel));
    int used = words.length;
    for (int batch = 0; batch < MAX_BATCHES && used == words.length; batch++) {
      used = Mallocs.drain(words);
      for (int at = 0; at < used; at += Mallocs.WORDS) {
        int id = (int) words[at + Mallocs.ID];
        long changes = words[at + Mallocs.CHANGES];
        if (changes == Mallocs.LOST) {
          recorder.lose(new Capture(channel, words[at + Mallocs.SIZE], 1));
        } else if ((changes & Mallocs.TAKEN) != 0 && control.isSampling()) {
          take(at, channel, admission);
        }
        Capture freed = (changes & Mallocs.FREED) != 0 ? open.remove(id) : null;
        if (freed != null) {
          live.release(freed);
        }
      }
    }
  }

  private void take(int at, Channel channel, Admission admission) {
    int stackId = (int) words[at + Mallocs.STACK];
    int libraryId = (int) words[at + Mallocs.LIBRARY];
    int pathId = (int) words[at + Mallocs.PATH];
    if (!stacks.containsKey(stackId)) {
      stacks.put(stackId, stackId > 0 ? FrameText.read(Mallocs.stack(stackId)) : List.of());
    }
    if (!libraries.containsKey(libraryId)) {
      String name = PER_RUN.matcher(new String(Mallocs.library(libraryId), UTF_8)).replaceAll("");
      libraries.put(libraryId, name.isEmpty() ? "(a foreign call)" : name);
    }
    if (!paths.containsKey(pathId)) {
      paths.put(pathId, regions.find(pathId));
    }
    List<Frame> stack = stacks.get(stackId);
    RegionPath path = paths.get(pathId);
    boolean isZlib = !stack.isEmpty() && stack.get(0).className().startsWith("java.util.zip.");
    if (path.isSampled() && !isZlib) {
      Capture capture =
          new Capture(channel, words[at + Mallocs.SIZE], words[at + Mallocs.INTERVAL]);
      boolean cut = stackId == Mallocs.UNKEPT_STACK || stack.size() >= Mallocs.STACK_FRAMES;
      admission.admit(
          capture, new SiteKey(stack, cut, libraries.get(libraryId), path.names(), OffHeap.MALLOC));
      open.put((int) words[at + Mallocs.ID], capture);
    }
  }
}
