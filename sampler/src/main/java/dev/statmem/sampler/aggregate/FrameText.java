package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.ledger.naming.ClassNames;
import java.util.ArrayList;
import java.util.List;

/** Reads frames as {@code frame_text.h} writes them. */
final class FrameText {
  private FrameText() {}

  static List<Frame> read(String text) {
    List<Frame> frames = new ArrayList<>();
    for (String line : text.split("\n", -1)) {
      String[] parts = line.split("\t", -1);
      // A stack trace leaves hidden classes out too. Only their signatures have a dot.
      if (parts.length == 4 && parts[0].length() > 2 && parts[0].indexOf('.') < 0) {
        String name = parts[0].substring(1, parts[0].length() - 1).replace('/', '.');
        if (!FrameNames.isHook(name)) {
          String file = parts[2].isEmpty() ? null : ClassNames.stable(parts[2]);
          frames.add(Frame.of(ClassNames.stable(name), parts[1], file, Integer.parseInt(parts[3])));
        }
      }
    }
    return List.copyOf(frames);
  }
}
