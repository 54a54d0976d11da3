package dev.statmem;

import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HolderData;
import java.util.List;

/** A short path from a GC root to some of a site's live samples. Others may hold them too. */
public final class Holder {
  private final HolderData data;
  private final Doubt doubt;

  Holder(HolderData data, Doubt doubt) {
    this.data = data;
    this.doubt = doubt;
  }

  /** Returns the links, root first, such as {@code static Editor.history}. Repeats are folded. */
  public List<String> path() {
    return data.path();
  }

  /** Returns whether the path crosses a soft reference, and no strong one was found. */
  public boolean softlyHeld() {
    return data.soft();
  }

  /** Returns the site's live bytes that were reached by this path. */
  public Estimate liveBytes() {
    return new Estimate(HolderData.bytes(data.live(), doubt));
  }

  @Override
  public String toString() {
    return HolderData.text(path(), softlyHeld());
  }
}
