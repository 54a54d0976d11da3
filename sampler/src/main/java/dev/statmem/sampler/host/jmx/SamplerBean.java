package dev.statmem.sampler.host.jmx;

import dev.statmem.Profile;
import dev.statmem.SamplerMXBean;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Units;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.ledger.naming.HolderGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers JMX clients from the sampler's public methods. */
final class SamplerBean implements SamplerMXBean {
  private static final int MAX_HOLDERS = 50;

  private final SamplerServices sampler;

  SamplerBean(SamplerServices sampler) {
    this.sampler = sampler;
  }

  @Override
  public long getIntervalBytes() {
    return sampler.intervalBytes();
  }

  @Override
  public void setIntervalBytes(long meanBytes) {
    sampler.setIntervalBytes(meanBytes);
  }

  @Override
  public boolean isPaused() {
    return sampler.isPaused();
  }

  @Override
  public void pause() {
    sampler.pause();
  }

  @Override
  public void resume() {
    sampler.resume();
  }

  @Override
  public long getAllocatedBytes() {
    return Math.round(sampler.totals().allocatedBytes().value());
  }

  @Override
  public long getAllocatedBytesStandardError() {
    return Math.round(sampler.totals().allocatedBytes().standardError());
  }

  @Override
  public long getAllocatedObjects() {
    return Math.round(sampler.totals().allocatedObjects().value());
  }

  @Override
  public long getLiveBytes() {
    return Math.round(sampler.totalsAsOfLastCollection().liveBytes().value());
  }

  @Override
  public long getLiveBytesStandardError() {
    return Math.round(sampler.totalsAsOfLastCollection().liveBytes().standardError());
  }

  @Override
  public long getLiveObjects() {
    return Math.round(sampler.totalsAsOfLastCollection().liveObjects().value());
  }

  @Override
  public long getSampleCount() {
    return sampler.totals().allocatedBytes().sampleCount();
  }

  @Override
  public String getEngine() {
    return sampler.health().engine().name();
  }

  @Override
  public double getCoverage() {
    return sampler.health().coverage().orElse(Double.NaN);
  }

  @Override
  public Map<String, Long> getCounters() {
    return sampler.health().counters();
  }

  @Override
  public List<String> getNotes() {
    return sampler.health().notes();
  }

  @Override
  public List<String> findHolders() {
    Profile profile = sampler.snapshotWithHolders();
    List<String> lines = new ArrayList<>(List.of(profile.verdict().toString()));
    HolderGroup.of(profile.sitesOf(null)).stream()
        .limit(MAX_HOLDERS)
        .forEach(
            group ->
                lines.add(
                    Units.bytes(group.bytes()) + " held by " + group.text() + frees(group.cut())));
    lines.addAll(profile.health().notes());
    return lines;
  }

  private static String frees(@Nullable Cut cut) {
    return cut == null
        ? ""
        : "; clearing " + cut.link() + " frees " + Units.bytes(cut.freed().bytes());
  }
}
