package viewshed.spark;

import static viewshed.spark.Members.get;
import static viewshed.spark.Members.getIfPresent;
import static viewshed.spark.Members.items;
import static viewshed.spark.Members.option;
import static viewshed.spark.Members.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import scala.Product;
import scala.Tuple2;
import viewshed.spark.Access.Kind;

/** Lists the files that an analysed plan touches, and by which name, if any. */
final class PlanReader {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String PLANS = "org.apache.spark.sql.catalyst.plans.logical.";
  private static final ClassValue<Boolean> IS_PLAN = inherits(PLANS + "LogicalPlan");
  private static final ClassValue<Boolean> IS_COMMAND = inherits(PLANS + "Command");
  private static final ClassValue<Boolean> IS_FILE_TABLE =
      inherits("org.apache.spark.sql.execution.datasources.v2.FileTable");

  private static final class Visit {
    final Object node;
    final Visit parent;

    Visit(Object node, Visit parent) {
      this.node = node;
      this.parent = parent;
    }
  }

  private final SessionPaths paths;
  private final List<Access> found = new ArrayList<>();
  private final Deque<Visit> pending = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private Object node;
  private Visit current;

  private PlanReader(SessionPaths paths) {
    this.paths = paths;
  }

  static List<Access> read(Object plan, SessionPaths paths) {
    PlanReader reader = new PlanReader(paths);
    for (reader.visitLater(plan); !reader.pending.isEmpty();) reader.visit(reader.pending.pop());
    return reader.found;
  }

  private void visitLater(Object plan) {
    if (seen.add(plan)) pending.push(new Visit(plan, current));
  }

  private void visit(Visit next) {
    node = next.node;
    current = next;
    if (IS_COMMAND.get(node.getClass())) {
      readCommand();
      // A command keeps its target, and often its query, outside its children.
      for (int i = 0; node instanceof Product && i < ((Product) node).productArity(); ++i) {
        readField(Members.opened(((Product) node).productElement(i)));
      }
    } else {
      readRelation(Kind.READ);
    }
    items(get(node, "children")).forEach(this::visitLater);
    items(get(node, "subqueries")).forEach(this::visitLater);
  }

  private void readField(Object field) {
    if (field == null) return;
    // EXPLAIN and its like analyse their statement when they run, and it is checked then.
    if (IS_PLAN.get(field.getClass()) && (Boolean) get(field, "resolved")) visitLater(field);
    if (typeOf(field).equals("DeltaTableV2")) readDeltaTable(field, Kind.WRITE);
  }

  private void readRelation(Kind kind) {
    switch (typeOf(node)) {
      case "LogicalRelation":
        // One batch of a stream, which was checked when it was defined.
        if (!(Boolean) get(node, "isStreaming")) readV1(get(node, "relation"), get(node, "catalogTable"), kind);
        break;
      case "HiveTableRelation":
        addTable(get(node, "tableMeta"));
        break;
      case "DataSourceV2Relation":
      case "StreamingRelationV2":
        readV2(kind);
        break;
      case "ResolvedTable":
        // A table by name passes here, so that one over another's files can be described, moved and dropped.
        Object table = get(node, "table");
        if (typeOf(table).equals("DeltaTableV2") && get(table, "catalogTable") == null) readDeltaTable(table, Kind.USE);
        break;
      case "StreamingRelation":
        Object source = get(node, "dataSource");
        List<Object> globs = pathsIn(get(source, "options"));
        globs.addAll(items(get(source, "paths")));
        for (Object glob : globs) add(kind, glob, true, nameOfTable(get(source, "catalogTable")));
        break;
      case "WriteToStream":
        readSink(get(node, "sink"), nameOfTable(get(node, "catalogTable")));
        break;
      default:
    }
  }

  private void readV1(Object relation, Object table, Kind kind) {
    List<String> name = nameOfTable(table);
    if (typeOf(relation).equals("HadoopFsRelation")) {
      for (Object path : items(get(relation, "location", "rootPaths"))) add(kind, path, false, name);
    } else if (table != null) {
      addTable(table);
    } else if (typeOf(relation).equals("DeltaCDFRelation")) {
      add(kind, get(relation, "snapshotWithSchemaMode", "snapshot", "deltaLog", "dataPath"), false, null);
    }
  }

  private void readV2(Kind kind) {
    Object table = get(node, "table");
    if (typeOf(table).equals("DeltaTableV2")) {
      readDeltaTable(table, kind);
      return;
    }
    List<String> name = nameOf(get(node, "catalog"), get(node, "identifier"));
    if (IS_FILE_TABLE.get(table.getClass())) {
      for (Object glob : items(get(table, "paths"))) add(kind, glob, true, name);
    } else {
      add(kind, option(get(table, "properties"), "location"), false, name);
    }
  }

  private void readDeltaTable(Object table, Kind kind) {
    // Its `path` may end in a partition or a version.
    add(kind, get(table, "deltaLog", "dataPath"), false, nameOfTable(get(table, "catalogTable")));
  }

  private void readSink(Object sink, List<String> name) {
    if (typeOf(sink).equals("DeltaSink")) {
      add(Kind.WRITE, get(sink, "path"), false, name);
    } else if (typeOf(sink).equals("FileStreamSink")) {
      // It shows its path in no other way.
      add(Kind.WRITE, sink.toString().replaceFirst("(?s)^FileSink\\[(.*)]$", "$1"), false, name);
    }
  }

  private void readCommand() {
    switch (typeOf(node)) {
      case "CreateTempViewUsing":
        for (Object glob : pathsIn(get(node, "options"))) add(Kind.READ, glob, true, null);
        break;
      case "InsertIntoHadoopFsRelationCommand":
        add(Kind.WRITE, get(node, "outputPath"), false, nameOfTable(get(node, "catalogTable")));
        break;
      case "SaveIntoDataSourceCommand":
        add(Kind.WRITE, option(get(node, "options"), "path"), false, null);
        break;
      case "InsertIntoDataSourceDirCommand":
      case "InsertIntoHiveDirCommand":
        add(Kind.WRITE, localIfAsked(get(node, "storage", "locationUri")), false, null);
        break;
      case "LoadDataCommand":
        add(Kind.READ, localIfAsked(get(node, "path")), true, null);
        break;
      case "ConvertToDeltaCommand":
        add(Kind.WRITE, pathAsName(partsOf(get(node, "tableIdentifier"))), false, null);
        break;
      case "AppendData":
      case "OverwriteByExpression":
      case "OverwritePartitionsDynamic":
        Object command = node;
        node = get(command, "table");
        if (seen.add(node)) readRelation(Kind.WRITE);
        node = command;
        break;
      default:
        readDefinition();
    }
  }

  /** Commands that say where a table lies, or write to one of Hive's. */
  private void readDefinition() {
    switch (typeOf(node)) {
      case "CreateTableCommand":
      case "CreateDataSourceTableCommand":
      case "CreateDataSourceTableAsSelectCommand":
      case "CreateDeltaTableCommand":
      case "InsertIntoHiveTable":
        addTable(get(node, "table"));
        break;
      case "CreateHiveTableAsSelectCommand":
        addTable(get(node, "tableDesc"));
        break;
      case "CreateTableLikeCommand":
        addLocation(nameOf(get(node, "targetTable")), get(node, "fileFormat", "locationUri"));
        break;
      case "CreateTable":
      case "ReplaceTable":
      case "CreateTableAsSelect":
      case "ReplaceTableAsSelect":
        Object target = getIfPresent(node, "name");
        if (target == null || !typeOf(target).equals("ResolvedIdentifier")) break;
        List<String> name = nameOf(get(target, "catalog"), get(target, "identifier"));
        add(Kind.WRITE, pathAsName(name), false, null);
        addLocation(name, get(node, "tableSpec", "location"));
        addLocation(name, option(get(node, "tableSpec", "options"), "path"));
        addLocation(name, option(getIfPresent(node, "writeOptions"), "path"));
        break;
      case "CloneTableCommand":
        // A shallow clone reads its source's files for good.
        add(Kind.TABLE, get(node, "sourceTable", "dataPath"), false, nameOf(get(node, "targetIdent")));
        break;
      case "SetTableLocation":
        addLocation(nameOf(get(node, "table", "catalog"), get(node, "table", "identifier")), get(node, "location"));
        break;
      case "AlterTableSetLocationCommand":
        if (get(node, "partitionSpec") == null) {
          addLocation(nameOf(get(node, "tableName")), get(node, "location"));
        } else {
          addPartition(get(node, "tableName"), get(node, "location"));
        }
        break;
      case "AlterTableSerDePropertiesCommand":
        addLocation(nameOf(get(node, "tableName")), option(get(node, "serdeProperties"), "path"));
        break;
      case "AlterTableAddPartitionCommand":
        for (Object partition : items(get(node, "partitionSpecsAndLocs"))) {
          addPartition(get(node, "tableName"), Members.opened(((Tuple2<?, ?>) partition)._2()));
        }
        break;
      default:
    }
  }

  private Object localIfAsked(Object path) {
    return Boolean.TRUE.equals(getIfPresent(node, "isLocal")) ? SessionPaths.local(path) : path;
  }

  private void addTable(Object catalogTable) {
    addLocation(nameOfTable(catalogTable), get(catalogTable, "storage", "locationUri"));
  }

  private void addLocation(List<String> name, Object location) {
    if (!SessionPaths.isPath(location)) return;
    add(Kind.WRITE, paths.inDatabase(name.get(0), location), false, name);
  }

  private void addPartition(Object table, Object location) {
    if (!SessionPaths.isPath(location)) return;
    add(Kind.WRITE, paths.inTable(table, location), false, nameOf(table));
  }

  /** {@code kind} counts only if there is no {@code name}, or the name is a path. */
  private void add(Kind kind, Object path, boolean isGlob, List<String> name) {
    if (!SessionPaths.isPath(path)) return;
    boolean isNamed = name != null && (kind == Kind.TABLE || pathAsName(name) == null);
    Visit place = current;
    found.add(new Access(node, isNamed ? Kind.TABLE : kind, paths.qualified(path), isGlob, isNamed ? name : null,
        () -> viewAround(place)));
  }

  /** Spark checks a view's body, and each subquery, before the plan around it. Then only origins name the view. */
  private static String viewAround(Visit start) {
    for (Visit visit = start; visit != null; visit = visit.parent) {
      Object origin = get(visit.node, "origin");
      // A table's relation is cached, with the origin of whatever read it first.
      if ("VIEW".equals(get(origin, "objectType")) && getIfPresent(visit.node, "catalogTable") == null) {
        return text(origin, "objectName").replace("`", "").replaceFirst("^spark_catalog\\.", "");
      }
      switch (typeOf(visit.node)) {
        case "View":
          return String.join(".", partsOf(get(visit.node, "desc", "identifier")));
        case "CreateViewCommand":
        case "AlterViewAsCommand":
          return String.join(".", partsOf(get(visit.node, "name")));
        case "CreateTempViewUsing":
          return text(visit.node, "tableIdent", "table");
        default:
      }
    }
    return null;
  }

  private List<String> nameOfTable(Object catalogTable) {
    return catalogTable == null ? null : nameOf(get(catalogTable, "identifier"));
  }

  private List<String> nameOf(Object tableIdentifier) {
    List<String> parts = partsOf(tableIdentifier);
    return parts.size() == 1 ? List.of(paths.currentDatabase(), parts.get(0)) : parts;
  }

  private static List<String> partsOf(Object tableIdentifier) {
    String database = text(tableIdentifier, "database");
    String table = text(tableIdentifier, "table");
    return database == null ? List.of(table) : List.of(database, table);
  }

  private static List<String> nameOf(Object catalog, Object identifier) {
    if (catalog == null || identifier == null) return null;
    List<String> parts = new ArrayList<>();
    if (!text(catalog, "name").equals("spark_catalog")) parts.add(text(catalog, "name"));
    parts.addAll(Arrays.asList((String[]) get(identifier, "namespace")));
    parts.add(text(identifier, "name"));
    return parts;
  }

  /** The path in {@code delta.`/path`}, or null. */
  private static String pathAsName(List<String> name) {
    String last = name.get(name.size() - 1);
    return last.contains("/") ? last : null;
  }

  private static List<Object> pathsIn(Object options) {
    List<Object> all = new ArrayList<>();
    all.add(option(options, "path"));
    String list = option(options, "paths");
    try {
      if (list != null) all.addAll(Arrays.asList(JSON.readValue(list, String[].class)));
    } catch (JsonProcessingException failure) {
      throw new IllegalArgumentException("the option paths is not a JSON list of strings", failure);
    }
    return all;
  }

  private static String typeOf(Object value) {
    Class<?> type = value.getClass();
    // Delta's relation is a subclass with no name.
    return (type.getSimpleName().isEmpty() ? type.getSuperclass() : type).getSimpleName();
  }

  private static ClassValue<Boolean> inherits(String ancestor) {
    return new ClassValue<>() {
      @Override
      protected Boolean computeValue(Class<?> type) {
        return type.getName().equals(ancestor) || type.getSuperclass() != null && get(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(this::get);
      }
    };
  }
}
