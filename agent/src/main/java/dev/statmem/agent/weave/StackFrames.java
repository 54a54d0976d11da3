package dev.statmem.agent.weave;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.Opcodes;

/** Makes room for locals of ours in a method's stack map frames. */
public final class StackFrames {
  private StackFrames() {}

  /** Returns an expanded frame's locals, with more from a free slot on. */
  public static Object[] withLocals(Object[] locals, int count, int freeSlot, Object... more) {
    List<Object> extended = new ArrayList<>();
    int slots = 0;
    for (int i = 0; i < count; i++) {
      extended.add(locals[i]);
      slots += Opcodes.LONG.equals(locals[i]) || Opcodes.DOUBLE.equals(locals[i]) ? 2 : 1;
    }
    for (; slots < freeSlot; slots++) {
      extended.add(Opcodes.TOP);
    }
    extended.addAll(List.of(more));
    return extended.toArray();
  }
}
