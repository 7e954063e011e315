package viewshed;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;

/** The merged metadata of some sources. Threads may share it. It holds native memory until it is closed. */
public final class Warehouse implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final NativeLibrary.Functions library = NativeLibrary.functions();
  /** Closing waits for the calls that are under way. */
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();
  private final List<String> errors;
  private Pointer handle;

  private Warehouse(ObjectNode request) {
    PointerByReference loaded = new PointerByReference();
    PointerByReference reply = new PointerByReference();
    int status = library.viewshed_load(request.toString(), loaded, reply);
    handle = loaded.getValue();
    errors = Analysis.list(parse(NativeLibrary.take(library, status, reply)).path("errors"), Warehouse::describe);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The sources, and the flags of the command that say how to read them. */
  public static final class Builder {
    private final ObjectNode request = JSON.createObjectNode();

    private Builder() {}

    /** A file, a folder or a {@code thrift://} address. */
    public Builder source(String path) {
      request.withArray("sources").addObject().put("path", path);
      return this;
    }

    /** The content of a file. The extension of {@code name} shows its kind. */
    public Builder source(String name, String text) {
      request.withArray("sources").addObject().put("path", name).put("text", text);
      return this;
    }

    /** {@code hive}, {@code spark}, {@code trino} or {@code drill}. With none, as each file shows, or else Hive. */
    public Builder dialect(String dialect) {
      request.put("dialect", dialect);
      return this;
    }

    public Builder database(String database) {
      request.put("database", database);
      return this;
    }

    public Builder set(String key, String value) {
      request.withObject("/settings").put(key, value);
      return this;
    }

    /** Throws only if a source cannot be read at all; see {@link Warehouse#errors}. */
    public Warehouse load() {
      return new Warehouse(request);
    }
  }

  /** What could have changed the warehouse and was not understood. With any, no verdict is to allow. */
  public List<String> errors() {
    return errors;
  }

  public List<ViewName> views() {
    return call("views", "{}").lines().map(line -> new ViewName(parse(line))).collect(Collectors.toUnmodifiableList());
  }

  /** The verdict is about bypasses alone. */
  public Analysis analyze(String query) {
    return analyze(query, null, null, null);
  }

  /** Also asks the access {@code model}, such as {@code sql-standard}, whether {@code user} may run it. */
  public Analysis analyze(String query, String database, String user, String model) {
    ObjectNode request = JSON.createObjectNode().put("query", query).put("database", database);
    return new Analysis(parse(call("analyze", request.put("user", user).put("model", model).toString())));
  }

  /** The same, with {@link Analysis#plan} in the place of the SQL. All but the query may be null. */
  public Analysis analyzeToSubstrait(String query, String database, String user, String model) {
    ObjectNode request = JSON.createObjectNode().put("query", query).put("database", database).put("to", "substrait");
    return new Analysis(parse(call("analyze", request.put("user", user).put("model", model).toString())));
  }

  /** As for a query of all its columns, but with no expansion. */
  public Analysis analyze(ViewName view) {
    ObjectNode request = JSON.createObjectNode().put("query", "SELECT * FROM " + view.quoted());
    return new Analysis(parse(call("analyze", request.put("dialect", "hive").put("expand", false).toString())));
  }

  /** As for the user's query of all the columns of a table or view, with the expansion in standard SQL. */
  public Analysis analyzeToAnsi(String database, String name, String user, String model) {
    ObjectNode request = JSON.createObjectNode().put("query", "SELECT * FROM " + ViewName.quoted(database, name));
    request.put("dialect", "hive").put("to", "ansi").put("user", user).put("model", model);
    return new Analysis(parse(call("analyze", request.toString())));
  }

  /** The view as standard SQL that names only tables. Throws, naming the cause, if it has no plain equal. */
  public String expandToAnsi(ViewName view) {
    return expand(view, "ansi", "sql").asText();
  }

  /** The view as a plan in Substrait's JSON form. Throws, naming the cause, if it has no equal there. */
  public String expandToSubstrait(ViewName view) {
    return expand(view, "substrait", "plan").toString();
  }

  private JsonNode expand(ViewName view, String to, String key) {
    ObjectNode request = JSON.createObjectNode().put("view", view.quoted()).put("to", to);
    JsonNode answer = parse(call("expand", request.toString()));
    if (answer.has(key)) return answer.get(key);
    List<String> causes = Analysis.list(answer.path("errors"), Warehouse::describe);
    throw new ViewshedException("view " + view + " is declined: " + String.join("; ", causes));
  }

  /** Any command of the C interface, such as {@code audit}. Takes JSON, and gives JSON or JSON Lines. */
  public String call(String command, String request) {
    inUse.readLock().lock();
    try {
      if (handle == null) throw new IllegalStateException("the warehouse is closed");
      PointerByReference reply = new PointerByReference();
      return NativeLibrary.take(library, library.viewshed_call(handle, command, request, reply), reply);
    } finally {
      inUse.readLock().unlock();
    }
  }

  @Override
  public void close() {
    inUse.writeLock().lock();
    try {
      library.viewshed_close(handle);
      handle = null;
    } finally {
      inUse.writeLock().unlock();
    }
  }

  static String describe(JsonNode error) {
    String line = error.has("line") ? ":" + error.get("line") + ":" + error.get("column") : "";
    return error.path("file").asText("query") + line + ": " + error.path("message").asText();
  }

  static JsonNode parse(String reply) {
    try {
      return JSON.readTree(reply);
    } catch (JsonProcessingException failure) {
      throw new ViewshedException("the reply cannot be read: " + failure.getOriginalMessage(), failure);
    }
  }
}
