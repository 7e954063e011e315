package viewshed;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;

/**
 * A table or a view, much as a metastore holds it. Leave out what you do not have. Each method changes this object and
 * returns it; do not change one that a {@link Catalog} may be handing out.
 */
public final class CatalogObject {
  final ObjectNode json = JsonNodeFactory.instance.objectNode();

  private CatalogObject() {}

  public static CatalogObject table() {
    return new CatalogObject();
  }

  /** Of Hive's two texts, give the expanded one; for a Trino view, the original. */
  public static CatalogObject view(String text) {
    return new CatalogObject().with("view_text", Objects.requireNonNull(text, "the view's text"));
  }

  /** The type is as Hive spells it, or {@code unknown}. A view with no columns has those of its query. */
  public CatalogObject column(String name, String type) {
    json.withArray("columns").addObject().put("name", name).put("type", type);
    return this;
  }

  public CatalogObject partitionColumn(String name, String type) {
    json.withArray("partition_columns").addObject().put("name", name).put("type", type);
    return this;
  }

  public CatalogObject location(String location) {
    return with("location", location);
  }

  /** Only those that lie outside the table's location matter. */
  public CatalogObject partition(List<String> values, String location) {
    ArrayNode listed = json.withArray("partitions").addObject().put("location", location).putArray("values");
    values.forEach(listed::add);
    return this;
  }

  /** Of a view. With none, it is told from the parameters, and is otherwise Hive's. */
  public CatalogObject dialect(String dialect) {
    return with("view_dialect", dialect);
  }

  /** Where a view's bare names are looked up. With none, it is told from the parameters, or is the view's own. */
  public CatalogObject database(String database) {
    return with("view_database", database);
  }

  /** Spark and Trino keep a table's true schema and path in parameters, and the engine reads them there. */
  public CatalogObject parameter(String key, String value) {
    json.withObject("/parameters").put(key, value);
    return this;
  }

  public CatalogObject serde(String className) {
    return with("serde", className);
  }

  public CatalogObject serdeParameter(String key, String value) {
    json.withObject("/serde_parameters").put(key, value);
    return this;
  }

  public CatalogObject inputFormat(String className) {
    return with("input_format", className);
  }

  private CatalogObject with(String key, String value) {
    json.put(key, value);
    return this;
  }
}
