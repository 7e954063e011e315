import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import viewshed.calcite.HiveTypes;

/** Each line is a query, as a JSON string, or a table of the schema "default": {"name", "type", "rows"}. */
public final class CalciteClient {
  private static final String URL =
      "jdbc:calcite:conformance=LENIENT;timeZone=UTC;typeSystem=viewshed.calcite.HiveTypes#TYPE_SYSTEM";

  private static final class Rows extends AbstractTable implements ScannableTable {
    private final JsonNode table;

    Rows(JsonNode table) {
      this.table = table;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory factory) {
      return factory.builder().addAll(HiveTypes.of(factory, table.get("type").asText()).getFieldList()).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext context) {
      RelDataType type = getRowType(context.getTypeFactory());
      List<Object[]> rows = new ArrayList<>();
      for (JsonNode row : table.get("rows")) {
        rows.add(type.getFieldList().stream().map(f -> stored(row.get(f.getName()), f.getType())).toArray());
      }
      return Linq4j.asEnumerable(rows);
    }
  }

  private static Object stored(JsonNode value, RelDataType type) {
    if (value == null || value.isNull()) return null;
    String text = value.asText();
    switch (type.getSqlTypeName()) {
      case BOOLEAN: return Boolean.valueOf(text);
      case TINYINT: return Byte.valueOf(text);
      case SMALLINT: return Short.valueOf(text);
      case INTEGER: return Integer.valueOf(text);
      case BIGINT: return Long.valueOf(text);
      case REAL: return Float.valueOf(text);
      case DOUBLE: return Double.valueOf(text);
      case DECIMAL: return new BigDecimal(text).setScale(type.getScale());
      case DATE: return (int) LocalDate.parse(text).toEpochDay();
      case TIMESTAMP: return Timestamp.valueOf(text).getTime();
      case ARRAY:
        List<Object> items = new ArrayList<>();
        for (JsonNode item : value) items.add(stored(item, type.getComponentType()));
        return items;
      case MAP:
        Map<String, Object> entries = new LinkedHashMap<>();
        value.fields().forEachRemaining(e -> entries.put(e.getKey(), stored(e.getValue(), type.getValueType())));
        return entries;
      case ROW:
        return type.getFieldList().stream().map(f -> stored(value.get(f.getName()), f.getType())).toArray();
      default: return text;
    }
  }

  public static void main(String[] arguments) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    Connection connection = DriverManager.getConnection(URL);
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema().add("default", new AbstractSchema());
    ObjectMapper json = new ObjectMapper();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      JsonNode request = json.readTree(line);
      if (request.isObject()) schema.add(request.get("name").asText(), new Rows(request));
      out.println(json.writeValueAsString(request.isObject() ? Map.of() : answer(connection, request.asText())));
    }
  }

  private static Map<String, Object> answer(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery(sql);
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) row.add(plain(result.getObject(i)));
        rows.add(row);
      }
      return Map.of("rows", rows);
    } catch (SQLException | RuntimeException | LinkageError | AssertionError failure) {
      Throwable cause = failure;
      while (cause.getCause() != null) cause = cause.getCause();
      return Map.of("error", cause.toString());
    }
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof Array) return ((Array) value).getArray();
    if (value instanceof byte[]) return new String((byte[]) value, StandardCharsets.UTF_8);
    if (value instanceof Struct) return ((Struct) value).getAttributes();
    return value == null || value instanceof Map ? value : value.toString();
  }
}
