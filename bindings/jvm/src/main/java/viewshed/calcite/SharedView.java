package viewshed.calcite;

import java.util.List;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import viewshed.Analysis;
import viewshed.ViewName;
import viewshed.Warehouse;

/** A view for no user in particular. */
final class SharedView extends HiveView {
  private final Warehouse warehouse;
  private final ViewName name;

  SharedView(Warehouse warehouse, ViewName name) {
    super(name.toString());
    this.warehouse = warehouse;
    this.name = name;
  }

  @Override
  Analysis analyze() {
    return warehouse.analyze(name);
  }

  @Override
  String expansion(Analysis allowed) {
    return warehouse.expandToAnsi(name);
  }

  /** The expansion names tables by database, so it is read where the warehouse is mounted. */
  @Override
  Prepare.CatalogReader catalog(RelOptTable table) {
    List<String> path = table.getQualifiedName();
    return ((Prepare.CatalogReader) table.getRelOptSchema()).withSchemaPath(path.subList(0, path.size() - 2));
  }
}
