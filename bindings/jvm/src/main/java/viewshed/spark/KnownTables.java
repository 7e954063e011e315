package viewshed.spark;

import static viewshed.spark.Members.call;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Asks the engine which tables of the sources have files at a path. Threads may share it. */
final class KnownTables {
  /** A table that has files at a path. */
  static final class Owner {
    final String table;
    /** The path, with its secrets masked. */
    final String path;
    /** The path is a directory above the table's. */
    final boolean isBeneath;
    /** False if no source says whether two spellings name one place. */
    final boolean isSure;

    private Owner(JsonNode finding) {
      table = finding.path("target").asText();
      path = finding.path("uri").asText().replaceAll("\\\\(.)", "$1");
      isBeneath = finding.path("relation").asText().equals("contains");
      isSure = !finding.path("confidence").asText().equals("low");
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int MOST_PATHS = 100_000;

  private final Map<String, List<Owner>> atPaths = new ConcurrentHashMap<>();
  private final Map<String, List<Owner>> atGlobs = new ConcurrentHashMap<>();
  private final Object warehouse;
  private final String estate;

  KnownTables(Settings settings, SessionPaths paths) {
    estate = settings.estate();
    try {
      Object builder = call(EngineLoader.INSTANCE.loadClass("viewshed.Warehouse"), "builder");
      settings.sources().forEach(source -> call(builder, "source", source));
      // They would form an estate of their own.
      if (estate == null) call(builder, "source", "core-site.xml", paths.fileSystems());
      settings.ofEngine().forEach((key, value) -> call(builder, "set", key, value));
      Object loaded = call(builder, "load");
      CLEANER.register(this, () -> call(loaded, "close"));
      warehouse = loaded;
      for (JsonNode error : ask("file:/viewshed-probe").path("errors")) {
        if (error.path("code").asText().equals("invalid-input")) {
          throw new IllegalArgumentException(error.path("message").asText() + " in spark.viewshed.estate");
        }
      }
    } catch (ClassNotFoundException | RuntimeException failure) {
      throw new IllegalArgumentException(
          "viewshed: spark.viewshed.sources cannot be loaded: " + failure.getMessage(), failure);
    }
  }

  /** What the sources hold that was not understood. */
  List<?> errors() {
    return (List<?>) call(warehouse, "errors");
  }

  /** {@code path} has a scheme. */
  List<Owner> at(String path, boolean isGlob) {
    Map<String, List<Owner>> answers = isGlob ? atGlobs : atPaths;
    List<Owner> owners = answers.get(path);
    if (owners != null) return owners;
    JsonNode answer = ask(isGlob ? path : path.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"));
    if (answer.path("paths").isEmpty()) {
      throw new IllegalStateException(answer.path("errors").path(0).path("message").asText());
    }
    owners = new ArrayList<>();
    for (JsonNode finding : answer.path("findings")) {
      if (finding.path("rule").asText().equals("uri-bypasses-table-acl")) owners.add(new Owner(finding));
    }
    if (answers.size() >= MOST_PATHS) answers.clear();
    answers.put(path, owners);
    return owners;
  }

  private JsonNode ask(String pattern) {
    ObjectNode request = JSON.createObjectNode().put("dialect", "spark").put("expand", false).put("estate", estate);
    request.put("query", "SELECT 1 FROM parquet.`" + pattern.replace("`", "``") + "`");
    try {
      return JSON.readTree((String) call(warehouse, "call", "analyze", request.toString()));
    } catch (JsonProcessingException failure) {
      throw new IllegalStateException("the engine's reply cannot be read", failure);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
