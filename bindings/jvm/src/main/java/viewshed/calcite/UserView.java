package viewshed.calcite;

import java.util.List;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.Prepare;
import viewshed.Analysis;
import viewshed.ViewshedException;
import viewshed.Warehouse;

/** A table or a view as one user may read it: with their masks and row filters, or not at all. */
final class UserView extends HiveView {
  /** What all that one user reads has in common. */
  static final class Reader {
    final Warehouse warehouse;
    final String user;
    final String model;
    /** The planner's own tables, which only expansions name. */
    final CalciteSchema tables = CalciteSchema.createRootSchema(false, false);

    Reader(Warehouse warehouse, String user, String model) {
      if (user == null || user.isEmpty() || model == null) throw new ViewshedException("give a user and a model");
      this.warehouse = warehouse;
      this.user = user;
      this.model = model;
    }
  }

  private final Reader reader;
  private final String database;
  private final String name;

  UserView(Reader reader, String database, String name) {
    super(database + "." + name);
    this.reader = reader;
    this.database = database;
    this.name = name;
  }

  @Override
  Analysis analyze() {
    return reader.warehouse.analyzeToAnsi(database, name, reader.user, reader.model);
  }

  @Override
  String expansion(Analysis allowed) {
    return allowed.sql().orElseThrow(() -> new ViewshedException(
        "view " + database + "." + name + " is declined: " + String.join("; ", allowed.errors())));
  }

  @Override
  Prepare.CatalogReader catalog(RelOptTable table) {
    return new CalciteCatalogReader(
        reader.tables, List.of(), table.getRelOptSchema().getTypeFactory(), CalciteConnectionConfig.DEFAULT);
  }
}
