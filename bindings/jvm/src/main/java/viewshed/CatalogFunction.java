package viewshed;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** A function that is not built in. */
public final class CatalogFunction {
  final ObjectNode json = JsonNodeFactory.instance.objectNode();

  private CatalogFunction() {}

  /** Its class, and the jars that hold it. The verdict on a query that calls it is unknown. */
  public static CatalogFunction of(String implementation, String... resources) {
    CatalogFunction function = new CatalogFunction();
    ArrayNode listed = function.json.put("implementation", implementation).putArray("resources");
    for (String resource : resources) listed.add(resource);
    return function;
  }

  /** You vouch that it reads nothing but its arguments. */
  public static CatalogFunction trusted() {
    CatalogFunction function = new CatalogFunction();
    function.json.put("trusted", true);
    return function;
  }
}
