package viewshed.calcite;

import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import viewshed.Analysis;
import viewshed.ViewshedException;

/**
 * One view, as a subquery. Unlike Calcite's ViewTable it reads its SQL by its own rules, whatever quoting and
 * conformance the planner uses for queries.
 */
abstract class HiveView extends AbstractTable implements TranslatableTable {
  private static final SqlConformance CONFORMANCE = SqlConformanceEnum.LENIENT;
  private static final SqlParser.Config SYNTAX =
      SqlParser.config().withConformance(CONFORMANCE).withIdentifierMaxLength(Integer.MAX_VALUE);

  private final String name;

  HiveView(String name) {
    this.name = name;
  }

  abstract Analysis analyze();

  /** In standard SQL. */
  abstract String expansion(Analysis allowed);

  /** Where the tables of the expansion are found. */
  abstract Prepare.CatalogReader catalog(RelOptTable table);

  @Override
  public Schema.TableType getJdbcTableType() {
    return Schema.TableType.VIEW;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory factory) {
    RelDataTypeFactory.Builder row = factory.builder();
    for (Analysis.Column column : allowed().columns()) {
      try {
        row.add(column.name(), HiveTypes.of(factory, column.type()));
      } catch (ViewshedException cause) {
        throw new ViewshedException(
            "view " + name + " is declined for its column " + column.name() + ": " + cause.getMessage());
      }
    }
    return row.build();
  }

  @Override
  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
    Analysis analysis = allowed();
    RelDataTypeFactory types = context.getCluster().getTypeFactory();
    if (!HiveTypes.computesAsHive(types.getTypeSystem())) {
      throw new ViewshedException("this type system would change the values of " + name + "; use HiveTypes.TYPE_SYSTEM");
    }
    Prepare.CatalogReader catalog = catalog(table);
    SqlValidator validator = SqlValidatorUtil.newValidator(SqlStdOperatorTable.instance(), catalog, types,
        SqlValidator.Config.DEFAULT.withConformance(CONFORMANCE).withIdentifierExpansion(true));
    SqlToRelConverter converter = new SqlToRelConverter(context, validator, catalog, context.getCluster(),
        HiveView::convertlet, SqlToRelConverter.config());
    RelNode rows = converter.convertQuery(validator.validate(parse(analysis)), false, true).project();
    return RelOptUtil.createCastRel(rows, table.getRowType(), true);
  }

  /** Hive rounds in a cast to a decimal and cuts in a cast to an integer, where Calcite has one mode for both. */
  private static SqlRexConvertlet convertlet(SqlCall call) {
    SqlRexConvertlet standard = StandardConvertletTable.INSTANCE.get(call);
    if (call.getKind() != SqlKind.CAST) return standard;
    return (context, cast) -> {
      RelDataType from = context.getValidator().getValidatedNodeTypeIfKnown(cast.operand(0));
      RelDataType to = context.getValidator().getValidatedNodeTypeIfKnown(cast);
      boolean hasFraction = from != null && (SqlTypeUtil.isDecimal(from) || SqlTypeUtil.isApproximateNumeric(from));
      if (!hasFraction || to == null || !SqlTypeUtil.isIntType(to)) return standard.convertCall(context, cast);
      RexNode number = context.convertExpression(cast.operand(0));
      RexNode whole = context.getRexBuilder().makeCall(SqlStdOperatorTable.TRUNCATE, number);
      return context.getRexBuilder().makeCast(to, whole);
    };
  }

  private Analysis allowed() {
    Analysis analysis = analyze();
    if (analysis.verdict() == Analysis.Verdict.ALLOW) return analysis;
    throw new ViewshedException("view " + name + " is refused: " + String.join("; ", analysis.reasons()));
  }

  private SqlNode parse(Analysis allowed) {
    try {
      return SqlParser.create(expansion(allowed), SYNTAX).parseQuery();
    } catch (SqlParseException failure) {
      String cause = failure.getMessage().lines().findFirst().orElse("");
      throw new ViewshedException("Calcite cannot parse view " + name + ": " + cause);
    }
  }
}
