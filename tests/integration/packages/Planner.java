import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import viewshed.Analysis;
import viewshed.Warehouse;
import viewshed.calcite.HiveTypes;
import viewshed.calcite.WarehouseSchema;

/**
 * A planner that embeds the jar. Its arguments are sources and KEY=VALUE settings. Each line of its input is a kind of
 * request, a tab and a text, and gets one line of JSON.
 */
public final class Planner {
  private static final String URL = "jdbc:calcite:lex=JAVA";

  private static final class Rows extends AbstractTable implements ScannableTable {
    private final String type;
    private final Object[][] rows;

    Rows(String type, Object[]... rows) {
      this.type = type;
      this.rows = rows;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory factory) {
      return factory.builder().addAll(HiveTypes.of(factory, type).getFieldList()).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext context) {
      return Linq4j.asEnumerable(rows);
    }
  }

  private static Object[] pay(int id, String name, Integer dept, String salary, String hired) {
    int day = (int) LocalDate.parse(hired).toEpochDay();
    return new Object[] {id, name, dept, salary == null ? null : new BigDecimal(salary), day};
  }

  private static final Map<String, Map<String, Rows>> TABLES = Map.of("hr", Map.of(
      "pay", new Rows("struct<id:int,name:string,dept:int,salary:decimal(10,2),hired:date>",
          pay(1, "Ada", 10, "100.50", "2020-01-31"), pay(2, "O'Neil", 10, "200.25", "2021-06-01"),
          pay(3, "a\\b", 20, null, "2022-12-31"), pay(4, "Zo\u00eb", null, "50.00", "2023-03-01")),
      "dept", new Rows("struct<id:int,title:varchar(20),tags:array<string>>",
          new Object[] {10, "ops", List.of("x", "y")}, new Object[] {20, "research", List.of("z")})));

  public static void main(String[] arguments) throws Exception {
    Warehouse.Builder sources = Warehouse.builder();
    for (String argument : arguments) {
      String[] setting = argument.split("=", 2);
      if (setting.length == 2) sources.set(setting[0], setting[1]);
      else sources.source(argument);
    }
    Warehouse warehouse = sources.load();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Object answer;
      try {
        answer = answer(warehouse, line.split("\t"));
      } catch (SQLException | RuntimeException failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) cause = cause.getCause();
        answer = Map.of("error", cause.toString());
      }
      System.out.write(new ObjectMapper().writeValueAsBytes(answer));
      System.out.println();
    }
  }

  private static Object answer(Warehouse warehouse, String[] request) throws SQLException {
    switch (request[0]) {
      case "run":
        return run(warehouse, URL + ";typeSystem=viewshed.calcite.HiveTypes#TYPE_SYSTEM", request[1],
            request.length > 2 ? request[2] : null);
      case "obligations":
        return warehouse.analyze(request[1], "hr", request[2], "ranger").obligations().stream()
            .map(each -> List.of(each.kind(), each.table(), each.column().orElse(""), each.expression().orElse("")))
            .toArray();
      case "run with Calcite's types":
        return run(warehouse, URL, request[1], null);
      case "analyze":
        Analysis analysis = warehouse.analyze(request[1], "hr", request[2], "sql-standard");
        return List.of(analysis.verdict(), analysis.reads(), analysis.sql().orElse(""));
      case "close":
        warehouse.close();
        return "closed";
      case "substrait":
        var view = warehouse.views().stream().filter(each -> each.name().equals(request[1])).findAny().orElseThrow();
        return List.of(warehouse.expandToSubstrait(view),
            warehouse.analyzeToSubstrait("SELECT * FROM " + request[1], "mart", null, null).plan().orElseThrow());
      default:
        return warehouse.call(request[0], "{}");
    }
  }

  private static Object run(Warehouse warehouse, String url, String sql, String user) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      WarehouseSchema schema =
          user == null ? new WarehouseSchema(warehouse, TABLES) : new WarehouseSchema(warehouse, TABLES, user, "ranger");
      connection.unwrap(CalciteConnection.class).getRootSchema().add("hive", schema);
      connection.setSchema("hive");
      ResultSet result = connection.createStatement().executeQuery(sql);
      var about = result.getMetaData();
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= about.getColumnCount(); i++) {
        String type = about.getColumnTypeName(i);
        String digits = type.equals("DECIMAL") ? "(" + about.getPrecision(i) + "," + about.getScale(i) + ")" : "";
        columns.add(about.getColumnLabel(i) + " " + type + digits);
      }
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) row.add(result.getString(i));
        rows.add(row);
      }
      return Map.of("columns", columns, "rows", rows);
    }
  }
}
