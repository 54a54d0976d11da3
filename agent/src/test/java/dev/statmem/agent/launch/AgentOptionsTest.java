package dev.statmem.agent.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentOptionsTest {
  @TempDir Path folder;

  private AgentOptions parse(String text) {
    return AgentOptions.parse(text.replace("DIR", folder.toString()));
  }

  @Test
  void readsEveryOption() throws IOException {
    Files.writeString(folder.resolve("token"), "secret\r\n");
    AgentOptions options =
        parse(
            "out=DIR/a.json, out=DIR/%t.pb.gz,every=2m,keep=3,interval=1 MB,engine=Bytecode,"
                + "max-samples-per-second=200,landmark=a.B.*,landmark=c.D.e,only-region=x,"
                + "only-region=y,direct=false,holders,holders-memory=1g,holders-pause=5s,"
                + "log=DIR/run.smlog,max-log-size=8m,http=6060,http-token-file=DIR/token,"
                + "maxLiveSamples=1_000,max-sites=50,mark-every=1h,own=a,own=b.c,http-holders,");
    SamplerOptions sampler = options.sampler;
    assertEquals(2, options.outs.size());
    assertEquals(Duration.ofMinutes(2), options.period);
    assertEquals(Duration.ofHours(1), options.markPeriod);
    assertEquals(List.of("a", "b.c"), sampler.ownPackages());
    assertEquals(3, options.filesKept);
    assertEquals("[a.B.*, c.D.e]", options.landmarks.toString());
    assertTrue(options.holders && !options.direct && options.servesHttp());
    assertEquals(1 << 20, sampler.intervalBytes());
    assertEquals(Engine.BYTECODE, sampler.engine());
    assertEquals(200, sampler.maxSamplesPerSecond());
    assertEquals(Set.of("x", "y"), sampler.onlyRegions());
    assertEquals(1 << 30, sampler.holderMemoryBytes());
    assertEquals(Duration.ofSeconds(5), sampler.holderPause());
    assertEquals(Optional.of(folder.resolve("run.smlog")), sampler.log());
    assertEquals(8 << 20, sampler.maxLogBytes());
    assertEquals(1000, sampler.maxLiveSamples());
    assertEquals(50, sampler.maxSites());
    assertEquals(1, folder.toFile().list().length, "checking a path leaves no file behind");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          intervall=64k                | Unknown option 'intervall'
          interval                     | interval needs a value
          interval=fast                | 'fast' is not a size
          interval=1k,interval=2k      | interval is given twice
          engine=asm                   | auto, jvmti or bytecode
          out=DIR/a.svg                | .pb.gz
          out=DIR                      | is a folder
          out=DIR/missing/a.json       | does not exist
          out=DIR/%n.json              | %p (the process id)
          log=DIR/missing/a.smlog      | does not exist
          out=DIR/a.json,every=0s      | pass 100 or more
          out=DIR/a.json,every=1s,keep=0 | pass 1 or more
          every=1s                     | every= does nothing without out=
          landmark=checkout            | names no method
          landmark=com.shop.Cart.add() | names no method
          holders=maybe                | true or false
          holders,max-live-samples=0   | max-live-samples above 0
          mark-every=10ms              | pass 100 or more
          mark-every=1s,max-live-samples=0 | max-live-samples above 0
          http-holders=true            | http-holders= does nothing without http=
          http=70000                   | 65535
          http=localhost               | not a whole number
          http=0,http-token-file=DIR/x | can't be read
          max-samples-per-second=0     | pass 1 or more
          """)
  void namesTheMistakeAndListsTheOptions(String text, String expected) {
    String message = assertThrows(IllegalArgumentException.class, () -> parse(text)).getMessage();
    assertTrue(message.lines().findFirst().orElseThrow().contains(expected), message);
    for (AgentOptions.Option option : AgentOptions.Option.values()) {
      assertTrue(message.contains("\n  " + option.key() + "="), option.key());
    }
  }

  @Test
  void neverPrintsAToken() {
    Exception refusal =
        assertThrows(IllegalArgumentException.class, () -> parse("http=0,http-token=se cret"));
    assertFalse(refusal.getMessage().contains("cret"));
  }

  @Test
  void expandsPlaceholders() {
    assertEquals(
        Path.of("/x/" + ProcessHandle.current().pid() + "-20260102-030405-006-%p.json"),
        new FileTemplate("/x/%p-%t-%%p.json").at(Instant.parse("2026-01-02T03:04:05.006Z")));
  }
}
