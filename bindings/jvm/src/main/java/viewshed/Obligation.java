package viewshed;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** A mask or a row filter that binds the user. */
public final class Obligation {
  public enum Kind { MASK, ROW_FILTER }

  private final JsonNode json;

  Obligation(JsonNode json) {
    this.json = json;
  }

  public Kind kind() {
    return json.path("kind").asText().equals("mask") ? Kind.MASK : Kind.ROW_FILTER;
  }

  /** The table or view that it is on. */
  public String table() {
    return json.path("table").asText();
  }

  /** Empty for a row filter. */
  public Optional<String> column() {
    return Optional.ofNullable(json.path("column").textValue());
  }

  /** The SQL that stands in the column's place, or that rows must pass. Empty if it cannot be applied. */
  public Optional<String> expression() {
    return Optional.ofNullable(json.path("expression").textValue());
  }

  /** The policy or function that it comes from. */
  public Optional<String> policy() {
    return Optional.ofNullable(json.path("policy").textValue());
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
