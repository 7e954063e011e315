package viewshed;

import com.fasterxml.jackson.databind.JsonNode;

/** The name of a view, in lower case. */
public final class ViewName {
  private final JsonNode json;

  ViewName(JsonNode json) {
    this.json = json;
  }

  public String database() {
    return json.path("database").asText();
  }

  public String name() {
    return json.path("name").asText();
  }

  String quoted() {
    return quoted(database(), name());
  }

  static String quoted(String database, String name) {
    return "`" + database.replace("`", "``") + "`.`" + name.replace("`", "``") + "`";
  }

  @Override
  public String toString() {
    return database() + "." + name();
  }
}
