package dev.statmem.ledger;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.ledger.compare.Sums;
import dev.statmem.ledger.verdict.Judgement;
import java.util.List;

/** What each profile carries, so that statmem-api needs no statistics of its own. */
public final class Arithmetic implements Profile.Operations {
  public static final Arithmetic INSTANCE = new Arithmetic();

  private Arithmetic() {}

  @Override
  public Profile sum(List<Profile> profiles) {
    return Sums.of(Sums.latestOfEachRun(profiles));
  }

  @Override
  public Profile difference(Profile earlier, Profile later) {
    return Differences.between(earlier, later);
  }

  @Override
  public Verdict verdict(Profile profile) {
    return new Judgement(profile).verdict();
  }
}
