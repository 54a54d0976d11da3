package dev.statmem.sampler.intake.resource;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.resource.BlockTable.Block;
import java.util.Objects;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * Two threads each free a block, tidy its chain and add another: the new ones and an old one stay.
 *
 * <p>It fails if {@code BlockTable.tidy} moves the head without a compare-and-set.
 */
@JCStressTest
@Outcome(id = "3", expect = ACCEPTABLE, desc = "Each live block is in the chain.")
@Outcome(expect = FORBIDDEN, desc = "A live block was unlinked, so its free would be missed.")
@State
public class AddAgainstTidy {
  private static final long KEY = 8;

  private final BlockTable table = new BlockTable(1);
  private final Meeting meeting = new Meeting();
  private final Block[] blocks;

  public AddAgainstTidy() {
    Parts parts = new Parts(32);
    Releases releases = new Releases();
    blocks =
        Stream.generate(
                () -> new Block(KEY, null, Objects.requireNonNull(parts.record(null)), releases))
            .limit(5)
            .toArray(Block[]::new);
    Stream.of(blocks).limit(3).forEach(table::add);
  }

  private void replace(Block freed, Block taken) {
    meeting.attend();
    freed.close();
    table.tidy(KEY);
    table.add(taken);
  }

  @Actor
  public void one() {
    replace(blocks[1], blocks[3]);
  }

  @Actor
  public void other() {
    replace(blocks[2], blocks[4]);
  }

  @Arbiter
  public void count(I_Result result) {
    result.r1 = table.tidy(KEY);
  }
}
