package dev.statmem.export.jfr;

import dev.statmem.export.common.Index;
import java.util.ArrayList;
import java.util.List;

/** The event that declares a recording's types, as a tree of elements with attributes. */
final class Metadata {
  private record Element(String name, List<String> attributes, List<Element> children) {
    static Element of(String name, String... attributes) {
      return new Element(name, new ArrayList<>(List.of(attributes)), new ArrayList<>());
    }

    Element with(Element child) {
      children.add(child);
      return this;
    }

    void set(String key, String value) {
      attributes.addAll(List.of(key, value));
    }

    void annotate(JfrType annotation, String... values) {
      Element added = of("annotation", "class", String.valueOf(annotation.id));
      added.attributes.addAll(List.of(values));
      children.add(added);
    }
  }

  private Metadata() {}

  /** Returns the event's parts. */
  static List<Bytes> event() {
    Element types = Element.of("metadata");
    for (JfrType type : JfrType.values()) {
      types.with(declare(type));
    }
    Element root =
        Element.of("root")
            .with(types)
            .with(Element.of("region", "locale", "en_US", "gmtOffset", "0"));
    Index<String> strings = new Index<>();
    Bytes tree = new Bytes();
    write(root, strings, tree);
    // Its type, start, duration and id.
    Bytes head =
        new Bytes().number(0).number(0).number(0).number(1).number(strings.values().size());
    strings.values().forEach(head::text);
    return List.of(head, tree);
  }

  private static Element declare(JfrType type) {
    Element declared = Element.of("class", "id", String.valueOf(type.id), "name", type.fullName);
    if (type.isAnnotation()) {
      declared.set("superType", "java.lang.annotation.Annotation");
    } else if (type.isEvent()) {
      declared.set("superType", "jdk.jfr.Event");
      declared.annotate(JfrType.CATEGORY, "value-0", "Java Application");
      declared.annotate(
          JfrType.LABEL,
          "value",
          type == JfrType.LIVE ? "Live Objects" : "Object Allocation Sample");
    } else if (type == JfrType.SYMBOL || type == JfrType.FRAME_TYPE) {
      declared.set("simpleType", "true");
    }
    if (type == JfrType.TIMESTAMP || type == JfrType.DATA_AMOUNT) {
      declared.annotate(JfrType.CONTENT_TYPE);
    }
    for (String field : type.fields.isEmpty() ? new String[0] : type.fields.split(" ", -1)) {
      declared.with(
          field(
              field.substring(0, field.indexOf(':')),
              field.substring(field.indexOf(':') + 1),
              type));
    }
    return declared;
  }

  private static Element field(String name, String type, JfrType owner) {
    int id = JfrType.valueOf(type.replaceFirst("^[*\\[]", "")).id;
    Element field = Element.of("field", "name", name, "class", String.valueOf(id));
    if (type.startsWith("*")) {
      field.set("constantPool", "true");
    } else if (type.startsWith("[")) {
      field.set("dimension", "1");
    }
    if (owner.isEvent() && name.endsWith("Time")) {
      field.annotate(JfrType.TIMESTAMP, "value", "TICKS");
    } else if (owner.isEvent() && type.equals("LONG")) {
      field.annotate(JfrType.DATA_AMOUNT, "value", "BYTES");
    }
    if (!owner.isAnnotation()) {
      field.annotate(JfrType.LABEL, "value", name);
    }
    return field;
  }

  private static void write(Element element, Index<String> strings, Bytes out) {
    out.number(strings.of(element.name)).number(element.attributes.size() / 2);
    element.attributes.forEach(text -> out.number(strings.of(text)));
    out.number(element.children.size());
    element.children.forEach(child -> write(child, strings, out));
  }
}
