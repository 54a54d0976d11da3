package dev.statmem.export.text;

import dev.statmem.export.common.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A titled list. Every cell is made printable. */
public final class Table {
  private final String title;
  private final String alignments;
  private final List<List<String>> rows = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();
  private List<String> head = List.of();
  private String link = "";

  /** Takes a letter for each column: {@code l} or {@code r}, for left or right. */
  public Table(String title, String alignments) {
    this.title = Names.printable(title);
    this.alignments = alignments;
  }

  /** Names the columns. */
  public void head(String... cells) {
    head = List.of(cells);
  }

  public void row(String... cells) {
    rows.add(Stream.of(cells).map(Names::printable).toList());
  }

  /** Adds a row that goes on with the last column of the one above. */
  public void detail(String text) {
    String[] cells = new String[alignments.length()];
    Arrays.fill(cells, "");
    cells[cells.length - 1] = "  " + text;
    row(cells);
  }

  /** Adds a sentence under the rows. */
  public void remark(String text) {
    remarks.add(Names.printable(text));
  }

  /** Says how many rows were cut, if any were. */
  public void leftOut(int count, String detail) {
    if (count > 0) {
      remark("... " + Figures.count(count) + " more left out" + detail);
    }
  }

  /** Names the page's view that has more of it, as the fragment of a URL does. */
  public Table shownBy(String fragment) {
    link = fragment;
    return this;
  }

  public String title() {
    return title;
  }

  public String alignments() {
    return alignments;
  }

  public List<String> headings() {
    return head;
  }

  public List<List<String>> rows() {
    return rows;
  }

  public List<String> remarks() {
    return remarks;
  }

  /** Returns the fragment of its view, or "" if the page leaves it out. */
  public String link() {
    return link;
  }
}
