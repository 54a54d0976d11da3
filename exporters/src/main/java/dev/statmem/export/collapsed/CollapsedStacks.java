package dev.statmem.export.collapsed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.common.CarriedRounding;
import dev.statmem.export.common.FrameNumbers;
import dev.statmem.export.common.Index;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.SiteKey;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.IntBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Writes one line for each distinct path: {@code root;caller;type allocatedBytes}. A peak has its
 * live bytes.
 */
public final class CollapsedStacks {
  private final Index<String> names = new Index<>();
  private final FrameNumbers frameNames = new FrameNumbers(frame -> name(Names.function(frame)));

  private CollapsedStacks() {}

  public static void write(Profile profile, OutputStream out) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
    new CollapsedStacks().writeLines(profile, text);
    text.flush();
  }

  private void writeLines(Profile profile, Writer text) throws IOException {
    // Paths are numbers until they are written: as text, a large profile's would fill the heap.
    Map<IntBuffer, Double> bytesByPath = new LinkedHashMap<>();
    for (Site site : profile.sitesOf(null)) {
      Amount amount = profile.peak().shown() ? site.usage().live() : site.usage().allocated();
      bytesByPath.merge(path(site.key()), amount.bytes(), Double::sum);
    }
    CarriedRounding rounding = new CarriedRounding();
    for (Map.Entry<IntBuffer, Double> line : bytesByPath.entrySet()) {
      long bytes = rounding.next(line.getValue());
      // The format has no sign, so what shrank between two runs is left out.
      if (bytes > 0) {
        IntBuffer path = line.getKey();
        for (int i = 0; i < path.limit(); i++) {
          text.append(i == 0 ? "" : ";").append(names.values().get(path.get(i)));
        }
        text.append(' ').append(Long.toString(bytes)).append('\n');
      }
    }
  }

  private IntBuffer path(SiteKey key) {
    IntBuffer path = IntBuffer.allocate(key.stack().size() + 2);
    String root = key.missingRoot();
    if (root != null) {
      path.put(name(root));
    }
    int[] innermostFirst = frameNames.of(key.stack());
    for (int i = innermostFirst.length - 1; i >= 0; i--) {
      path.put(innermostFirst[i]);
    }
    return path.put(name(key.type())).flip();
  }

  private int name(String text) {
    return names.of(Names.printable(text).replace(";", "\\u003b"));
  }
}
