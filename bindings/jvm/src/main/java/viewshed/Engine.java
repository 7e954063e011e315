package viewshed;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Analyzes statements over a live catalog. Threads may share it. It holds native memory until it is closed. */
public final class Engine implements AutoCloseable {
  private final NativeLibrary.Functions library = NativeLibrary.functions();
  /** JNA frees a callback that nothing in Java refers to. */
  private final CatalogCallback callback;
  private final Pointer handle;
  /** The calls under way, and one until it is closed. A lock could deadlock with a catalog that closes it. */
  private final AtomicInteger users = new AtomicInteger(1);
  private final AtomicBoolean closed = new AtomicBoolean();

  private Engine(ObjectNode request, Catalog catalog) {
    callback = catalog == null ? null : new CatalogCallback(catalog);
    PointerByReference opened = new PointerByReference();
    PointerByReference reply = new PointerByReference();
    NativeLibrary.take(library, library.viewshed_open(request.toString(), callback, null, opened, reply), reply);
    handle = opened.getValue();
  }

  public static Builder over(Catalog catalog) {
    Builder builder = new Builder(Objects.requireNonNull(catalog, "catalog"));
    CatalogCallback.QUESTIONS.forEach(builder.request.putArray("answers")::add);
    return builder;
  }

  /** At a {@code thrift://} address. */
  public static Builder overMetastore(String uri) {
    Builder builder = new Builder(null);
    builder.request.put("metastore", uri);
    return builder;
  }

  /** What the catalog does not say. */
  public static final class Builder {
    private final ObjectNode request = request();
    private final Catalog catalog;

    private Builder(Catalog catalog) {
      this.catalog = catalog;
    }

    /** Of queries: {@code hive}, which is the default, {@code spark}, {@code trino} or {@code drill}. */
    public Builder dialect(String dialect) {
      request.put("dialect", dialect);
      return this;
    }

    /** Of a query that is given none. */
    public Builder database(String database) {
      request.put("database", database);
      return this;
    }

    /** As from a site file, such as {@code fs.defaultFS}. */
    public Builder set(String key, String value) {
      request.withObject("/settings").put(key, value);
      return this;
    }

    /** The whole Databricks mount table: each mount point with its source. */
    public Builder mounts(Map<String, String> mounts) {
      ObjectNode table = request.putObject("mounts");
      mounts.forEach(table::put);
      return this;
    }

    /** Throws if a metastore cannot be reached. */
    public Engine open() {
      return new Engine(request, catalog);
    }
  }

  /** The verdict is about bypasses alone. */
  public Analysis analyze(String query) {
    return analyze(query, null, null);
  }

  /** Also asks {@link Catalog#mayRead} about {@code user}. Either of the last two may be null. */
  public Analysis analyze(String query, String database, String user) {
    ObjectNode request = request().put("query", query).put("database", database).put("user", user);
    return new Analysis(Warehouse.parse(call("analyze", request.toString())));
  }

  /** The same, with a plan of Substrait in the place of the SQL. */
  public Analysis analyzeToSubstrait(String query, String database, String user) {
    ObjectNode request = request().put("query", query).put("database", database).put("user", user);
    return new Analysis(Warehouse.parse(call("analyze", request.put("to", "substrait").toString())));
  }

  /**
   * Call it once {@code db.name} has been created, changed or dropped; a bare name is a whole database. No call that
   * starts later sees the old object. Returns how many resolved views were forgotten.
   */
  public long invalidate(String name) {
    return forget(request().put("name", name));
  }

  public long invalidateAll() {
    return forget(request().put("all", true));
  }

  /** The C interface's {@code analyze} or {@code invalidate}, with any of its keys. Takes and gives JSON. */
  public String call(String command, String request) {
    if (closed.get() || users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw new IllegalStateException("the engine is closed");
    }
    try {
      PointerByReference reply = new PointerByReference();
      return NativeLibrary.take(library, library.viewshed_call(handle, command, request, reply), reply);
    } finally {
      release();
      Reference.reachabilityFence(callback);
    }
  }

  /** Does not wait for the calls that are under way: the last of them frees the memory. */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) release();
  }

  private void release() {
    if (users.decrementAndGet() == 0) library.viewshed_close(handle);
  }

  private long forget(ObjectNode request) {
    return Warehouse.parse(call("invalidate", request.toString())).path("views").asLong();
  }

  private static ObjectNode request() {
    return JsonNodeFactory.instance.objectNode();
  }
}
