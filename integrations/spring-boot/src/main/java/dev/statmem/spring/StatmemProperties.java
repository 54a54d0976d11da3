package dev.statmem.spring;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The {@code statmem.*} properties, which spring-configuration-metadata.json describes. */
record StatmemProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("512KB") DataSize interval,
    @DefaultValue("0") int maxSamplesPerSecond,
    @DefaultValue("auto") Engine engine,
    @DefaultValue List<String> ownPackages,
    @Nullable String log,
    @DefaultValue("true") boolean leakWatch,
    @DefaultValue("true") boolean follow,
    @DefaultValue("false") boolean holders) {

  SamplerOptions options() {
    SamplerOptions options =
        SamplerOptions.defaults()
            .withIntervalBytes(interval.toBytes())
            .withEngine(engine)
            .withLeakWatch(leakWatch)
            .withFollowing(follow)
            .withOwnPackages(ownPackages.toArray(String[]::new));
    if (maxSamplesPerSecond != 0) {
      options = options.withMaxSamplesPerSecond(maxSamplesPerSecond);
    }
    return log == null ? options : options.withLog(Path.of(log));
  }
}
