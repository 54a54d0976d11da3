package dev.statmem.examples;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/**
 * Hunts a leak in an editor that has three suspects: a start-up buffer, a page cache and an undo
 * list. With the argument {@code capped}, the undo list is mended.
 */
public final class FindALeak {
  private static final int EDITS = 12;

  private static final Editor editor = new Editor();

  private FindALeak() {}

  public static void main(String[] args) throws IOException {
    Profile profile;
    try (Sampler sampler = Statmem.start()) {
      editor.open(/* undoLevels= */ List.of(args).contains("capped") ? 3 : Integer.MAX_VALUE);
      for (int edit = 0; edit < EDITS; edit++) {
        editor.edit();
        Statmem.mark("edit");
      }
      profile = sampler.snapshotWithHolders();
    }
    Profiles.write(profile, Format.TEXT, System.out);
  }

  private static final class Editor {
    private static final int FONT_BYTES = 60 << 20;
    private static final int PAGE_BYTES = 128 << 10;
    private static final int PAGES_PER_EDIT = 80;
    private static final int CACHED_PAGES = 240;

    private final History history = new History();
    private final Map<Integer, byte[]> pageCache = new LinkedHashMap<>();
    private byte[] fonts = {};
    private int nextPage;

    void open(int undoLevels) {
      fonts = new byte[FONT_BYTES];
      history.undoLevels = undoLevels;
    }

    void edit() {
      history.remember();
      for (int i = 0; i < PAGES_PER_EDIT; i++) {
        pageCache.put(nextPage, render());
        pageCache.remove(nextPage - CACHED_PAGES);
        nextPage++;
      }
    }

    private byte[] render() {
      byte[] page = new byte[PAGE_BYTES];
      System.arraycopy(fonts, 0, page, 0, page.length);
      return page;
    }
  }

  private static final class History {
    private static final int LINES = 4096;
    private static final int LINE_CHARS = 1024;

    @SuppressWarnings("JdkObsolete") // It shows how a long chain is folded in a holder's path.
    private final Deque<char[][]> undoStack = new LinkedList<>();

    private int undoLevels;

    /** Keeps a copy of the whole document. */
    void remember() {
      char[][] lines = new char[LINES][];
      for (int line = 0; line < LINES; line++) {
        lines[line] = new char[LINE_CHARS];
      }
      undoStack.push(lines);
      if (undoStack.size() > undoLevels) {
        undoStack.removeLast();
      }
    }
  }
}
