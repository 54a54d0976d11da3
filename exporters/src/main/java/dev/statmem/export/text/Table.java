package dev.statmem.export.text;

import dev.statmem.export.common.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A titled list with aligned columns. Every cell is made printable. */
final class Table {
  private record Line(List<String> cells, boolean aligned) {}

  private final String title;
  private final String alignments;
  private final List<Line> lines = new ArrayList<>();
  private boolean headed;

  /** Takes a letter for each column: {@code l} or {@code r}, for left or right. */
  Table(String title, String alignments) {
    this.title = title;
    this.alignments = alignments;
  }

  /** Adds the first row, which names the columns. */
  void head(String... cells) {
    headed = true;
    row(cells);
  }

  void row(String... cells) {
    lines.add(new Line(List.of(cells).stream().map(Names::printable).toList(), true));
  }

  /** Adds a line that runs across the columns. */
  void remark(String text) {
    lines.add(new Line(List.of(Names.printable(text)), false));
  }

  /** Says how many rows were cut, if any were. */
  void leftOut(int count, String detail) {
    if (count > 0) {
      remark("... " + Figures.count(count) + " more left out" + detail);
    }
  }

  void writeTo(Sheet out) throws IOException {
    out.title(title);
    if (out.isMarkdown()) {
      List<List<String>> rows = lines.stream().filter(Line::aligned).map(Line::cells).toList();
      out.table(
          alignments, headed ? rows.get(0) : List.of(), rows.subList(headed ? 1 : 0, rows.size()));
      for (Line remark : lines.stream().filter(line -> !line.aligned).toList()) {
        out.line(remark.cells.get(0));
      }
      return;
    }
    int[] widths = new int[alignments.length()];
    for (Line line : lines) {
      for (int i = 0; line.aligned && i < line.cells.size(); i++) {
        widths[i] = Math.max(widths[i], line.cells.get(i).length());
      }
    }
    for (Line line : lines) {
      out.line(line.aligned ? align(line.cells, widths) : "  " + line.cells.get(0));
    }
  }

  private String align(List<String> cells, int[] widths) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      String padding = " ".repeat(widths[i] - cell.length());
      boolean right = alignments.charAt(i) == 'r';
      // A left column after a right one is a figure's margin, and stays close to it.
      boolean margin = !right && i > 0 && i < widths.length - 1 && alignments.charAt(i - 1) == 'r';
      text.append(margin ? " " : "  ").append(right ? padding + cell : cell + padding);
    }
    return text.toString().stripTrailing();
  }
}
