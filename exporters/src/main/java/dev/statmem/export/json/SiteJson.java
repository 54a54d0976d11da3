package dev.statmem.export.json;

import dev.statmem.Frame;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.common.FrameNumbers;
import dev.statmem.export.common.Index;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.ledger.naming.OwnCode;
import dev.statmem.ledger.naming.Remarks;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Locale;

/** The {@code sites}, and the tables of {@code stacks} and {@code frames} that they share. */
final class SiteJson {
  private SiteJson() {}

  /** A site whose stack is still a number, since the tables may come later in the file. */
  record Pending(int stackIndex, Site site) {
    Site with(List<Frame> stack) {
      return new Site(
          site.id(),
          site.key().withStack(stack),
          site.usage(),
          site.liveSamples(),
          site.holders(),
          site.peak(),
          site.lifetimes());
    }
  }

  /** Writes the holders across sites, as the text report ranks them. They are never read back. */
  static void writeHolderGroups(Output out, Profile profile) throws IOException {
    writeGroups(out, profile, "holderGroups", HolderGroup.of(profile.sitesOf(null)));
    writeGroups(
        out,
        profile,
        "resourceHolderGroups",
        Slices.byKind(profile).values().stream()
            .flatMap(kind -> HolderGroup.of(kind.rows()).stream())
            .toList());
  }

  private static void writeGroups(Output out, Profile profile, String key, List<HolderGroup> groups)
      throws IOException {
    out.objects(
        key,
        groups,
        group -> {
          writeHolder(out, group.asHolder(profile.doubt(group.kind(), List.of())));
          List<Long> ids = group.parts().stream().map(part -> part.site().id()).distinct().toList();
          out.array("siteIds", ids, out::integer);
          out.objects(
              "parts",
              group.parts(),
              part -> {
                out.integer("siteId", part.site().id());
                UsageJson.writeTally(out, "live", part.holder().live());
              });
        });
  }

  static void writeAll(Output out, Profile profile, OwnCode own) throws IOException {
    Index<IntBuffer> stacks = new Index<>();
    Index<Frame> frames = new Index<>();
    FrameNumbers numbers = new FrameNumbers(frames::of);
    out.objects(
        "sites",
        profile.rows(),
        site ->
            write(out, profile, site, stacks.of(IntBuffer.wrap(numbers.of(site.key().stack())))));
    out.array("stacks", stacks.values(), out::integers);
    out.objects(
        "frames",
        frames.values(),
        frame -> {
          writeFrame(out, frame);
          out.string("owner", own.ownerOf(frame.className()).name().toLowerCase(Locale.ROOT));
        });
  }

  static void writeFrame(Output out, Frame frame) throws IOException {
    out.string("className", frame.className());
    out.string("methodName", frame.methodName());
    out.string("fileName", frame.fileName());
    out.integer("lineNumber", frame.lineNumber());
  }

  static Frame readFrame(Node frame) {
    return Frame.of(
        frame.get("className").string(),
        frame.get("methodName").string(),
        frame.get("fileName").stringOrNull(),
        frame.get("lineNumber").smallCount());
  }

  private static void write(Output out, Profile profile, Site site, int stackIndex)
      throws IOException {
    SiteKey key = site.key();
    out.integer("id", site.id());
    out.integer("stack", stackIndex);
    if (key.truncated()) {
      out.flag("truncated", true);
    }
    if (key.beforeSampling()) {
      out.flag("beforeSampling", true);
    }
    out.string("type", key.type());
    out.strings("regions", key.regions());
    out.string("resourceKind", key.resourceKind());
    out.string("remark", Remarks.of(profile, site));
    UsageJson.writeEstimates(site.usage(), out::briefEstimate);
    UsageJson.writeSums(out, site.usage());
    UsageJson.writeTally(out, "peak", site.peak());
    AgeJson.writeLifetimes(out, site.lifetimes());
    if (!site.liveSamples().isEmpty()) {
      out.array("liveSamples", site.liveSamples(), sample -> writeLiveSample(out, sample));
    }
    if (!site.holders().isEmpty()) {
      out.objects("holders", site.holders(), holder -> writeHolder(out, holder));
    }
  }

  static Pending read(Node site) {
    Node truncated = site.get("truncated");
    Node prior = site.get("beforeSampling");
    Node kind = site.get("resourceKind");
    SiteKey key =
        new SiteKey(
            List.of(),
            !truncated.isMissing() && truncated.flag(),
            site.get("type").string(),
            site.get("regions").list(Node::name),
            kind.isMissing() ? null : kind.name(),
            !prior.isMissing() && prior.flag());
    return new Pending(
        site.get("stack").smallCount(),
        new Site(
            site.get("id").count(),
            key,
            UsageJson.readSums(site),
            readLiveSamples(site.get("liveSamples")),
            site.get("holders").listOrEmpty(SiteJson::readHolder),
            UsageJson.readTally(site.get("peak")),
            AgeJson.readLifetimes(site.get("lifetimes"))));
  }

  private static void writeLiveSample(Output out, LiveSample sample) throws IOException {
    out.tuple(
        () -> {
          out.integer(sample.id());
          out.integer(sample.sizeBytes());
          out.number(sample.chance());
          out.integer(sample.intervalBytes());
        });
  }

  private static List<LiveSample> readLiveSamples(Node list) {
    List<LiveSample> samples =
        list.listOrEmpty(
            sample ->
                new LiveSample(
                    sample.get(0).count(),
                    sample.get(1).count(),
                    sample.get(2).chance(),
                    sample.get(3).count()));
    for (int i = 1; i < samples.size(); i++) {
      if (samples.get(i).id() <= samples.get(i - 1).id()) {
        throw list.get(i).get(0).invalid("above the id before it");
      }
    }
    return samples;
  }

  private static void writeHolder(Output out, Holder holder) throws IOException {
    out.strings("path", holder.path());
    out.flag("softlyHeld", holder.softlyHeld());
    out.briefEstimate("liveBytes", holder.liveBytes());
    UsageJson.writeTally(out, "live", holder.live());
    Cut cut = holder.clearing();
    if (cut != null) {
      out.object(
          "cut",
          () -> {
            out.string("link", cut.link());
            out.briefEstimate("retainedBytes", cut.freedBytes());
            out.briefEstimate("sharedBytes", cut.sharedBytes());
            out.flag("sharesMuch", cut.sharesMuch());
            out.strings("sharedWith", cut.sharers());
            out.integer("loaders", cut.loaders());
            UsageJson.writeTally(out, "retained", cut.freed());
            UsageJson.writeTally(out, "shared", cut.shared());
            out.number("intervalBytes", cut.intervalBytes());
          });
    }
  }

  private static Holder readHolder(Node holder) {
    Node cut = holder.get("cut");
    return new Holder(
            holder.get("path").list(Node::string),
            holder.get("softlyHeld").flag(),
            UsageJson.readTally(holder.get("live")))
        .with(cut.isMissing() ? null : readCut(cut));
  }

  private static Cut readCut(Node cut) {
    return new Cut(
        cut.get("link").string(),
        UsageJson.readTally(cut.get("retained")),
        UsageJson.readTally(cut.get("shared")),
        cut.get("sharedWith").list(Node::string),
        cut.get("loaders").smallCount(),
        cut.get("intervalBytes").amount());
  }
}
