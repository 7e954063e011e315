package viewshed.calcite;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;
import viewshed.ViewName;
import viewshed.Warehouse;

/**
 * A warehouse as a Calcite schema, with a sub-schema for each database. Its views become subqueries over the planner's
 * own tables. A view that reads around an access control, or that is not fully understood, is refused when a query
 * over it is planned. All names are in lower case.
 */
public final class WarehouseSchema extends AbstractSchema {
  private final Map<String, Schema> databases = new TreeMap<>();

  /**
   * For no user in particular: no grant is checked, and no mask or row filter applied.
   *
   * @param warehouse of one estate, and open for as long as queries are planned
   * @param tables the planner's own tables, by database and name. They are offered as they are, unchecked.
   */
  public WarehouseSchema(Warehouse warehouse, Map<String, ? extends Map<String, ? extends Table>> tables) {
    tables.forEach((database, own) -> own.forEach((name, table) -> tablesOf(database).put(lower(name), table)));
    // A view replaces a table of its name, which would get around the check.
    for (ViewName view : warehouse.views()) {
      tablesOf(view.database()).put(view.name(), new SharedView(warehouse, view));
    }
  }

  /**
   * For one user. Each table and view is read-only, has that user's masks and row filters in it, and is refused unless
   * the access {@code model}, such as {@code ranger}, lets them select all its columns.
   */
  public WarehouseSchema(
      Warehouse warehouse, Map<String, ? extends Map<String, ? extends Table>> tables, String user, String model) {
    UserView.Reader reader = new UserView.Reader(warehouse, user, model);
    Map<String, CalciteSchema> hidden = new TreeMap<>();
    tables.forEach((written, own) -> own.forEach((name, table) -> {
      String database = lower(written);
      hidden.computeIfAbsent(database, key -> reader.tables.add(key, new AbstractSchema()))
          .add(lower(name), new HiddenTable(table));
      tablesOf(database).put(lower(name), new UserView(reader, database, lower(name)));
    }));
    for (ViewName view : warehouse.views()) {
      tablesOf(view.database()).put(view.name(), new UserView(reader, view.database(), view.name()));
    }
  }

  @Override
  protected Map<String, Schema> getSubSchemaMap() {
    return databases;
  }

  private Map<String, Table> tablesOf(String database) {
    return ((Database) databases.computeIfAbsent(lower(database), name -> new Database())).tables;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static final class Database extends AbstractSchema {
    final Map<String, Table> tables = new TreeMap<>();

    @Override
    protected Map<String, Table> getTableMap() {
      return tables;
    }
  }
}
