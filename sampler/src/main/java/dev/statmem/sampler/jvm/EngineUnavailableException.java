package dev.statmem.sampler.jvm;

/** An engine can't start here. The message gives the cause and the cure. */
public final class EngineUnavailableException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public EngineUnavailableException(String message) {
    super(message);
  }

  public EngineUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
