package dev.statmem;

import dev.statmem.internal.Doubt;
import dev.statmem.internal.Model;
import dev.statmem.internal.ProfileData;
import dev.statmem.internal.SampleData;
import dev.statmem.internal.SiteData;
import dev.statmem.internal.UsageData;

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
  public Usage usage(UsageData data, Doubt doubt) {
    return new Usage(data, doubt);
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
}
