import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs each line, a statement as a JSON string, in Hive's own driver. The arguments are KEY=VALUE settings. */
public final class HiveClient {
  public static void main(String[] settings) throws Exception {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    HiveConf conf = new HiveConf();
    for (String setting : settings) conf.set(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    SessionState.start(conf);
    ObjectMapper json = new ObjectMapper();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      out.println(json.writeValueAsString(answer(conf, json.readTree(line).asText())));
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(HiveConf conf, String sql) {
    Driver driver = new Driver(conf);
    try {
      CommandProcessorResponse response = driver.run(sql);
      if (response.getResponseCode() != 0) return Map.of("error", String.valueOf(response.getErrorMessage()));
      List<String> types = new ArrayList<>();
      if (driver.getSchema() != null && driver.getSchema().getFieldSchemas() != null) {
        for (FieldSchema field : driver.getSchema().getFieldSchemas()) types.add(field.getType());
      }
      List<String> rows = new ArrayList<>();
      for (List<String> batch = new ArrayList<>(); driver.getResults(batch); batch.clear()) rows.addAll(batch);
      return Map.of("types", types, "rows", rows);
    } catch (Exception | LinkageError | AssertionError failure) {
      return Map.of("error", failure.toString());
    } finally {
      driver.close();
    }
  }
}
