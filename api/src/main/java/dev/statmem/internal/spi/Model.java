package dev.statmem.internal.spi;

import dev.statmem.Estimate;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Sample;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SampleData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.model.growth.Judgement;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts between the public values and their raw form. */
public abstract class Model {
  // Written once, by the initialiser of the one subclass.
  private static volatile @Nullable Model instance;

  protected Model() {}

  protected static void install(Model model) {
    instance = model;
  }

  public static Model get() {
    if (instance == null) {
      try {
        Class.forName("dev.statmem.ModelAccess", true, Model.class.getClassLoader());
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException("statmem-api is incomplete: was it minimised?", e);
      }
    }
    return Objects.requireNonNull(instance);
  }

  /** Returns the profile with these sentences added to its health. */
  public final Profile withNotes(Profile profile, List<String> notes) {
    ProfileData data = data(profile);
    return profile(data.withHealth(data.health().withNotes(notes)));
  }

  /** Returns the profile with these packages as the user's own, unless none is named. */
  public final Profile withOwnPackages(Profile profile, List<String> packages) {
    return profile(data(profile).withOwnPackages(packages));
  }

  public abstract Profile profile(ProfileData data);

  public abstract Health health(HealthData data);

  public abstract Usage usage(UsageData data, Doubt doubt);

  public abstract Estimate estimate(Bounds bounds);

  public abstract Sample sample(SampleData data);

  public abstract ProfileData data(Profile profile);

  public abstract SiteData data(Site site);

  public abstract Judgement data(Verdict verdict);
}
