package dev.statmem;

import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SampleData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.model.growth.Judgement;
import dev.statmem.internal.spi.Model;

/** Lets our other modules build the public values, whose constructors users must not see. */
final class ModelAccess extends Model {
  static {
    Model.install(new ModelAccess());
  }

  private ModelAccess() {}

  @Override
  public Profile profile(ProfileData data) {
    return new Profile(data);
  }

  @Override
  public Health health(HealthData data) {
    return new Health(data);
  }

  @Override
  public Usage usage(UsageData data, Doubt doubt) {
    return new Usage(data, doubt);
  }

  @Override
  public Estimate estimate(Bounds bounds) {
    return new Estimate(bounds);
  }

  @Override
  public Sample sample(SampleData data) {
    return new Sample(data);
  }

  @Override
  public ProfileData data(Profile profile) {
    return profile.data();
  }

  @Override
  public SiteData data(Site site) {
    return site.data();
  }

  @Override
  public Judgement data(Verdict verdict) {
    return verdict.judgement();
  }
}
