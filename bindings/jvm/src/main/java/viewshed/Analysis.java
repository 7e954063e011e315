package viewshed;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** All that a planner needs to know of one statement. */
public final class Analysis {
  /** Run a statement only if it is allowed. */
  public enum Verdict { ALLOW, DENY, UNKNOWN }

  /** One column of the result. */
  public static final class Column {
    private final JsonNode json;

    private Column(JsonNode json) {
      this.json = json;
    }

    public String name() {
      return json.path("name").asText();
    }

    /** As Hive spells it, or {@code unknown}. */
    public String type() {
      return json.path("type").asText();
    }
  }

  private final JsonNode json;

  Analysis(JsonNode json) {
    this.json = json;
  }

  public Verdict verdict() {
    return Verdict.valueOf(json.path("verdict").asText().toUpperCase(Locale.ROOT));
  }

  /** What caused the verdict, or the evidence that is missing. */
  public List<String> reasons() {
    return list(json.path("reasons"), JsonNode::asText);
  }

  /** With every view replaced by its definition. Empty if there is no expansion. */
  public Optional<String> sql() {
    return Optional.ofNullable(json.path("sql").textValue());
  }

  /** The user's masks and row filters. The SQL has them in it already. */
  public List<Obligation> obligations() {
    return list(json.path("obligations"), Obligation::new);
  }

  public List<Column> columns() {
    return list(json.path("columns"), Column::new);
  }

  /** In Substrait's JSON form, in the place of the SQL. Empty unless it was asked for and there is an expansion. */
  public Optional<String> plan() {
    return Optional.ofNullable(json.get("plan")).map(JsonNode::toString);
  }

  /** Base tables, through every view. */
  public List<String> reads() {
    return list(json.path("reads"), JsonNode::asText);
  }

  public List<String> errors() {
    return list(json.path("errors"), Warehouse::describe);
  }

  /** The whole answer as JSON, with its views, paths and findings. */
  @Override
  public String toString() {
    return json.toString();
  }

  static <T> List<T> list(JsonNode array, Function<JsonNode, T> convert) {
    return StreamSupport.stream(array.spliterator(), false).map(convert).collect(Collectors.toUnmodifiableList());
  }
}
