package viewshed.calcite;

import java.util.List;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import viewshed.ViewshedException;

/**
 * One of the planner's tables, which no name in a user's query reaches. Its scan holds the table itself, since a
 * look-up by name at run time would find the user's view of it.
 */
final class HiddenTable extends AbstractTable implements TranslatableTable {
  private final Table table;

  HiddenTable(Table table) {
    this.table = table;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory factory) {
    return table.getRowType(factory);
  }

  @Override
  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable named) {
    List<String> name = named.getQualifiedName();
    RelOptTable own = RelOptTableImpl.create(named.getRelOptSchema(), named.getRowType(), name, table, kind -> null);
    if (table instanceof TranslatableTable) return ((TranslatableTable) table).toRel(context, own);
    if (Bindables.BindableTableScan.canHandle(own)) return Bindables.BindableTableScan.create(context.getCluster(), own);
    throw new ViewshedException("table " + String.join(".", name)
        + " is declined: for a user, a table must be scannable, filterable or translatable");
  }
}
