import dev.statmem.jmh.profiler.StatmemProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** JMH takes a name that is not one of its own profilers for the name of a class. */
@SuppressWarnings("DefaultPackage")
public final class statmem extends StatmemProfiler {
  /** Takes what follows {@code -prof statmem:}. */
  public statmem(String options) throws ProfilerException {
    super(options);
  }
}
