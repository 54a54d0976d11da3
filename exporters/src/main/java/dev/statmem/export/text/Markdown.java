package dev.statmem.export.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prints a sheet in Markdown. Escapes would not keep names text, since GitHub makes links and
 * mentions of what is left. So whatever may hold a name goes into a code span.
 */
final class Markdown {
  private static final Pattern TICKS = Pattern.compile("`+");

  /** Figures and our own words, which no dialect takes for markup. */
  private static final Pattern PLAIN =
      Pattern.compile("[A-Za-z ,]*|([-+]?|± )\\d[\\d,]*(\\.\\d+)?(%| [A-Za-z]{1,3})?");

  private Markdown() {}

  static void print(Sheet sheet, Appendable out) throws IOException {
    out.append("\n**" + sheet.word() + "**: " + quoted(sheet.sentence()) + "\n");
    List<List<String>> facts = new ArrayList<>();
    for (Sheet.Fact fact : sheet.facts()) {
      for (int i = 0; i < fact.lines().size(); i++) {
        facts.add(List.of(i == 0 ? fact.label() : "", fact.lines().get(i)));
      }
    }
    table("ll", List.of(), facts, out);
    for (Table table : sheet.tables()) {
      out.append("\n#### " + quoted(table.title()) + "\n");
      table(table.alignments(), table.headings(), table.rows(), out);
      for (String remark : table.remarks()) {
        out.append("\n" + quoted(remark) + "\n");
      }
    }
  }

  private static void table(
      String alignments, List<String> head, List<List<String>> rows, Appendable out)
      throws IOException {
    if (rows.isEmpty()) {
      return;
    }
    out.append('\n');
    row(head, alignments.length(), out);
    out.append(alignments.replace("l", "|:--").replace("r", "|--:")).append("|\n");
    for (List<String> cells : rows) {
      row(cells, alignments.length(), out);
    }
  }

  private static void row(List<String> cells, int columns, Appendable out) throws IOException {
    for (int i = 0; i < columns; i++) {
      // A table is split at its bars before code spans are looked for.
      String cell = i < cells.size() ? cells.get(i).replace("\\|", "\\u005c|") : "";
      out.append("| ").append(quoted(cell).replace("|", "\\|")).append(' ');
    }
    out.append("|\n");
  }

  private static String quoted(String raw) {
    String text = raw.strip();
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
