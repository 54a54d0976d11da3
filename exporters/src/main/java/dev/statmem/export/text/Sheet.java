package dev.statmem.export.text;

import dev.statmem.export.common.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A report before it has a form: the answer in a sentence and some facts, and then tables. The
 * terminal, Markdown and the page all show this.
 */
public final class Sheet {
  /** One part of the answer. */
  public record Fact(String label, List<String> lines) {}

  private final String word;
  private final String sentence;
  private final List<Fact> facts = new ArrayList<>();
  private final List<Table> tables = new ArrayList<>();

  /** Takes the outcome in capitals, and what follows it. */
  public Sheet(String word, String sentence) {
    this.word = word;
    this.sentence = Names.printable(sentence);
  }

  /** Adds a fact, unless it has no lines. */
  public void fact(String label, List<String> lines) {
    if (!lines.isEmpty()) {
      facts.add(new Fact(label, lines.stream().map(Names::printable).toList()));
    }
  }

  /** Adds a table, unless it is empty. */
  public void add(Table table) {
    if (!table.rows().isEmpty() || !table.remarks().isEmpty()) {
      tables.add(table);
    }
  }

  public String word() {
    return word;
  }

  public String sentence() {
    return sentence;
  }

  public List<Fact> facts() {
    return facts;
  }

  public List<Table> tables() {
    return tables;
  }

  /** Writes it for a terminal or in Markdown, with a line feed after each line. */
  public void print(Appendable out, boolean markdown) throws IOException {
    if (markdown) {
      Markdown.print(this, out);
    } else {
      Terminal.print(this, out);
    }
  }
}
