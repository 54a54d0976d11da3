package dev.statmem.export.text;

import dev.statmem.Frame;
import dev.statmem.Site;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.naming.OwnCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names a site by the frame that its reader can change, rather than by the JDK's innermost. */
public final class SiteNames {
  private final OwnCode own;

  /** Guesses nothing, so that a site has the same name in every profile. */
  public SiteNames(List<String> ownPackages) {
    this(OwnCode.of(ownPackages));
  }

  SiteNames(OwnCode own) {
    this.own = own;
  }

  /** Returns the frame as a stack trace prints it, or the type of a site that has no stack. */
  public String name(Site site) {
    return name(site.key());
  }

  String name(SiteKey site) {
    Frame frame = frame(site.stack());
    String stackless = site.beforeSampling() ? SiteKey.BEFORE_SAMPLING : site.type();
    return Names.printable(frame == null ? stackless : frame.toString());
  }

  /**
   * Returns the function that allocates for a stack's line: the innermost of a library, else the
   * one of the runtime that the line calls. It is "" if the line allocates by itself.
   */
  String inside(List<Frame> stack) {
    List<Frame> inner = stack.subList(0, stack.isEmpty() ? 0 : stack.indexOf(frame(stack)));
    return inner.stream()
        .filter(frame -> own.ownerOf(frame.className()) != OwnCode.Owner.RUNTIME)
        .findFirst()
        .or(() -> inner.stream().reduce((callee, caller) -> caller))
        .map(frame -> Names.brief(Names.function(frame)))
        .orElse("");
  }

  /** Returns the frame that calls a stack's line, or "". */
  String caller(List<Frame> stack) {
    int at = stack.isEmpty() ? 0 : stack.indexOf(frame(stack)) + 1;
    return at < stack.size() ? stack.get(at).toString() : "";
  }

  /** See {@link OwnCode#namingFrame}. */
  public @Nullable Frame frame(List<Frame> stack) {
    return own.namingFrame(stack);
  }

  boolean isOwn(Frame frame) {
    return own.ownerOf(frame.className()) == OwnCode.Owner.OWN;
  }
}
