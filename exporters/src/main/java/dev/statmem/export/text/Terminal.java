package dev.statmem.export.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Prints a sheet as plain text. */
final class Terminal {
  static final int COLUMNS = 100;
  private static final int LABEL_COLUMNS = 16;

  /** What a fact's line may take without being wrapped. */
  static final int FACT_COLUMNS = COLUMNS - LABEL_COLUMNS;

  private Terminal() {}

  static void print(Sheet sheet, Appendable out) throws IOException {
    wrap("", sheet.word() + ": " + sheet.sentence(), "  ", out);
    out.append(sheet.facts().isEmpty() ? "" : "\n");
    String indent = " ".repeat(LABEL_COLUMNS);
    for (Sheet.Fact fact : sheet.facts()) {
      String start = ("  " + fact.label() + indent).substring(0, LABEL_COLUMNS);
      for (String line : fact.lines()) {
        wrap(start, line, indent, out);
        start = indent;
      }
    }
    for (Table table : sheet.tables()) {
      print(table, out);
    }
  }

  /** Breaks at spaces, and leaves a word that is longer than a line as it is. */
  private static void wrap(String start, String text, String indent, Appendable out)
      throws IOException {
    String margin = start;
    String rest = text;
    while (margin.length() + rest.length() > COLUMNS) {
      int end = rest.lastIndexOf(' ', COLUMNS - margin.length());
      if (end <= 2) {
        break;
      }
      out.append(margin).append(rest, 0, end).append('\n');
      rest = rest.substring(end + 1);
      margin = indent;
    }
    out.append(margin).append(rest).append('\n');
  }

  private static void print(Table table, Appendable out) throws IOException {
    out.append('\n');
    wrap("", table.title(), "  ", out);
    List<List<String>> rows = new ArrayList<>(table.rows());
    if (!rows.isEmpty() && !table.headings().isEmpty()) {
      rows.add(0, table.headings());
    }
    int[] widths = new int[table.alignments().length()];
    for (List<String> cells : rows) {
      for (int i = 0; i < cells.size(); i++) {
        widths[i] = Math.max(widths[i], cells.get(i).length());
      }
    }
    for (List<String> cells : rows) {
      out.append(align(cells, table, widths)).append('\n');
    }
    for (String remark : table.remarks()) {
      wrap("  ", remark, "  ", out);
    }
  }

  private static String align(List<String> cells, Table table, int[] widths) {
    String alignments = table.alignments();
    List<String> headings = table.headings();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      String padding = " ".repeat(widths[i] - cell.length());
      boolean right = alignments.charAt(i) == 'r';
      // An unnamed left column after a right one is a figure's margin, and stays close to it.
      boolean margin =
          !right
              && i > 0
              && i < widths.length - 1
              && alignments.charAt(i - 1) == 'r'
              && (i >= headings.size() || headings.get(i).isEmpty());
      text.append(margin ? " " : "  ").append(right ? padding + cell : cell + padding);
    }
    return text.toString().stripTrailing();
  }
}
