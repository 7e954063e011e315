package viewshed.spark;

import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** One place where a plan touches files. */
final class Access {
  enum Kind {
    READ,
    WRITE,
    /** It describes or tends them. */
    USE,
    /** It reads, writes, makes or moves a table by name. */
    TABLE
  }

  /** Of the plan. */
  final Object node;
  final Kind kind;
  /** With a scheme. */
  final String path;
  final boolean isGlob;
  /** For {@link Kind#TABLE}, with its catalog unless that is the session's. Otherwise null. */
  private final List<String> name;
  /** Gives the view whose own text does it, or null. */
  private final Supplier<String> view;

  Access(Object node, Kind kind, String path, boolean isGlob, List<String> name, Supplier<String> view) {
    this.node = node;
    this.kind = kind;
    this.path = path;
    this.isGlob = isGlob;
    this.name = name;
    this.view = view;
  }

  /** Another catalog may serve the same metastore, and a last part may pick a table's branch or its metadata. */
  boolean names(String table) {
    if (name == null) return false;
    for (int first = 0; first <= 1; ++first) {
      for (int end = name.size(); end >= Math.max(name.size() - 1, first + 2); --end) {
        if (String.join(".", name.subList(first, end)).toLowerCase(Locale.ROOT).equals(table)) return true;
      }
    }
    return false;
  }

  /** Leaves out the path, so that it is the same for each of a table's files. */
  String describe(KnownTables.Owner owner) {
    String inView = view.get();
    String subject = inView == null ? "the query" : "view " + inView;
    String files = " the files of " + owner.table;
    if (kind == Kind.READ) return subject + (owner.isSure ? " reads" : " may read") + files + " by path";
    if (kind == Kind.WRITE) return subject + (owner.isSure ? " writes to" : " may write to") + files + " by path";
    if (kind == Kind.USE) return subject + (owner.isSure ? " uses" : " may use") + files + " by path";
    String table = "table " + String.join(".", name);
    String lies = (owner.isSure ? " lies" : " may lie") + " over" + files;
    return inView == null ? table + lies : subject + " reads " + table + ", which" + lies;
  }
}
