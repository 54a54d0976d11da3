package dev.statmem.sampler.holders;

/**
 * One reference on a path.
 *
 * @param owner the short name of the class that has it, or all the text of a root
 * @param field its name; empty for an array's element and for a root
 */
record Link(Role role, String owner, String field) {
  /** What decides how a link is folded. */
  enum Role {
    /** A root, or a field that the program or a library declares. */
    PROGRAM,
    /** A field of a container, such as Spring or Tomcat. */
    FRAMEWORK,
    /** A field by which Spring keeps the program's beans. */
    BEANS,
    /** Stands for fields of a container that were left out. */
    FOLDED,
    /** A class loader, with its list of classes. */
    LOADER,
    /** A thread's value of a {@code ThreadLocal}. */
    THREAD_LOCAL,
    /** A field that the JDK declares, outside its collections. */
    JDK,
    /** A field that leads to another object of the same class, as in a list or a tree. */
    CHAIN,
    /** A field of one of the JDK's collections. */
    COLLECTION,
    /** An array's element, or a field of a collection's node. */
    PART,
    /** The referent of a soft reference. */
    SOFT,
    /** A field of Statmem's, such as that of a propagating executor. */
    HIDDEN
  }

  static Link root(String text) {
    return new Link(Role.PROGRAM, text, "");
  }

  /** Returns whether, as a field, it stands in a path by itself. */
  boolean isShownField() {
    // Nobody clears the characters of a string.
    if (owner.equals("String") && role == Role.JDK) {
      return false;
    }
    return role == Role.PROGRAM
        || role == Role.FRAMEWORK
        || role == Role.JDK
        || role == Role.THREAD_LOCAL;
  }

  String text() {
    return field.isEmpty() || role == Role.COLLECTION ? owner : owner + "." + field;
  }
}
