package dev.statmem.export.text;

import dev.statmem.export.common.Names;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a report goes: plain text for a terminal, or Markdown.
 *
 * <p>Escapes would not keep names text in Markdown, since GitHub makes links and mentions of what
 * is left. So whatever may hold a name goes into a code span.
 */
public final class Sheet {
  private static final Pattern TICKS = Pattern.compile("`+");

  /** Figures and our own words, which no dialect takes for markup. */
  private static final Pattern PLAIN =
      Pattern.compile("[A-Za-z ,]*|([-+]?|± )\\d[\\d,]*(\\.\\d+)?(%| [A-Za-z]{1,3})?");

  private final Appendable out;
  private final boolean markdown;

  public Sheet(Appendable out, boolean markdown) {
    this.out = out;
    this.markdown = markdown;
  }

  public boolean isMarkdown() {
    return markdown;
  }

  /** Writes the line that starts with the outcome in capitals and a colon. */
  public void headline(String text) throws IOException {
    int colon = text.indexOf(": ");
    if (markdown) {
      out.append("\n**")
          .append(text, 0, colon)
          .append("**: ")
          .append(quoted(text.substring(colon + 2)))
          .append('\n');
    } else {
      line(text);
    }
  }

  public void gap() throws IOException {
    out.append(markdown ? "" : "\n");
  }

  public void title(String text) throws IOException {
    out.append(markdown ? "\n#### " + quoted(text) : "\n" + Names.printable(text)).append('\n');
  }

  public void line(String text) throws IOException {
    out.append(markdown ? "\n" + quoted(text) : Names.printable(text)).append('\n');
  }

  /**
   * Writes a table in Markdown.
   *
   * @param alignments a letter for each column: {@code l} or {@code r}
   */
  public void table(String alignments, List<String> head, List<List<String>> rows)
      throws IOException {
    out.append('\n');
    row(head, alignments.length());
    out.append(alignments.replace("l", "|:--").replace("r", "|--:")).append("|\n");
    for (List<String> cells : rows) {
      row(cells, alignments.length());
    }
  }

  private void row(List<String> cells, int columns) throws IOException {
    for (int i = 0; i < columns; i++) {
      // A table is split at its bars before code spans are looked for.
      String cell = i < cells.size() ? cells.get(i).replace("\\|", "\\u005c|") : "";
      out.append("| ").append(quoted(cell).replace("|", "\\|")).append(' ');
    }
    out.append("|\n");
  }

  private static String quoted(String raw) {
    String text = Names.printable(raw).strip();
    if (PLAIN.matcher(text).matches()) {
      return text;
    }
    int longest = 0;
    for (Matcher run = TICKS.matcher(text); run.find(); ) {
      longest = Math.max(longest, run.group().length());
    }
    String fence = "`".repeat(longest + 1);
    return longest == 0 ? fence + text + fence : fence + ' ' + text + ' ' + fence;
  }
}
