import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicIntegerArray;
import viewshed.Analysis;
import viewshed.Analysis.Verdict;
import viewshed.Catalog;
import viewshed.CatalogFunction;
import viewshed.CatalogObject;
import viewshed.Engine;

/** Serves its own catalog, and prints what the engine said as one JSON object. Takes a metastore and a query for it. */
public final class Host implements Catalog {
  private static final int THREADS = 4;
  private static final int ROUNDS = 100;
  private static final long SMALL_STACK = 512 * 1024;

  private final Map<String, CatalogObject> objects = new ConcurrentHashMap<>();
  private final Map<String, Object> said = new LinkedHashMap<>();
  private String faulty = "";
  /** If it returns, so does the faulty method, with null. */
  private Callable<?> fault;

  private Host() {
    objects.put("hr.pay", CatalogObject.table().column("id", "int").column("n\u00e9", "string")
        .partitionColumn("day", "date").location("s3a://lake/pay").partition(List.of("2020-01-01"), "s3a://old/pay")
        .partition(List.of("2020-01-02"), "s3a://mounted/pay"));
    objects.put("mart.ids", CatalogObject.view("SELECT id FROM pay").database("hr").dialect("spark"));
  }

  private <T> T unlessFaulty(String method, T answer) throws Exception {
    if (!method.equals(faulty)) return answer;
    fault.call();
    return null;
  }

  @Override
  public Optional<CatalogObject> find(Name name) throws Exception {
    return unlessFaulty("find", Optional.ofNullable(objects.get(name.toString())));
  }

  @Override
  public Optional<CatalogFunction> findFunction(Name name) throws Exception {
    var functions = Map.of("safe", CatalogFunction.trusted(), "other", CatalogFunction.of("com.example.Other"));
    return unlessFaulty("find_function", Optional.ofNullable(functions.get(name.name())));
  }

  @Override
  public Optional<Collection<Name>> tablesNear(String location) throws Exception {
    return unlessFaulty("tables_near", Optional.of(List.of(new Name("hr", "pay"))));
  }

  @Override
  public Verdict mayRead(String user, Name name, boolean directly) throws Exception {
    if (user.equals("stranger")) return Verdict.UNKNOWN;
    return unlessFaulty("may_read", directly && name.database().equals("hr") ? Verdict.DENY : Verdict.ALLOW);
  }

  private static String describe(Analysis analysis) {
    return analysis.verdict() + " " + analysis.reasons();
  }

  /** Each item is a query, a tab and a user. */
  private static List<String> ask(Engine engine, List<String> questions) {
    List<String> answers = new ArrayList<>();
    for (String question : questions) {
      String[] parts = question.split("\t", -1);
      answers.add(describe(engine.analyze(parts[0], null, parts[1])));
    }
    return answers;
  }

  private static Object bottomless() {
    return List.of(bottomless());
  }

  private void fail(Engine engine, String method, String question) {
    Map<String, Callable<?>> faults = Map.of(
        "IOException: down", () -> { throw new IOException("down"); },
        "InterruptedException", () -> { throw new InterruptedException(); },
        "StackOverflowError", Host::bottomless,
        "returned null", () -> null);
    faults.forEach((reason, each) -> {
      engine.invalidateAll();
      faulty = method;
      fault = each;
      String during = ask(engine, List.of(question)).get(0);
      faulty = "";
      said.put(method + "\t" + reason, List.of(during, Thread.interrupted(), ask(engine, List.of(question)).get(0)));
    });
  }

  /** A view's column is named after its version, and odd ones bypass. */
  private void define(int view, int version) {
    String source = version % 2 == 1 ? "parquet.`s3://lake/pay`" : "hr.pay";
    objects.put("mart.base" + view, CatalogObject.view("SELECT id AS v" + version + " FROM " + source));
  }

  /** Each thread changes one view, and reads all. Gives the least version that each call may see, and what it saw. */
  private List<List<Object>> race(Engine engine) throws Exception {
    AtomicIntegerArray published = new AtomicIntegerArray(THREADS);
    CyclicBarrier start = new CyclicBarrier(THREADS);
    List<FutureTask<List<List<Object>>>> tasks = new ArrayList<>();
    for (int thread = 0; thread < THREADS; thread++) {
      int own = thread;
      define(own, 0);
      objects.put("mart.top" + own, CatalogObject.view("SELECT * FROM base" + own));
      tasks.add(new FutureTask<>(() -> {
        List<List<Object>> calls = new ArrayList<>();
        start.await();
        for (int version = 1; version <= ROUNDS; version++) {
          define(own, version);
          engine.invalidate("mart.base" + own);
          published.set(own, version);
          if (version == ROUNDS / 2) System.gc();
          for (int view = 0; view < THREADS; view++) {
            int least = published.get(view);
            Analysis analysis = engine.analyze("SELECT * FROM mart.top" + view);
            calls.add(List.of(least, analysis.columns().get(0).name(), analysis.verdict(), analysis.sql().orElse("")));
          }
        }
        return calls;
      }));
      new Thread(null, tasks.get(own), "host", SMALL_STACK).start();
    }
    List<List<Object>> calls = new ArrayList<>();
    for (var task : tasks) calls.addAll(task.get());
    return calls;
  }

  private void run(String metastore, String query) throws Exception {
    Map<String, String> needs = new LinkedHashMap<>();
    needs.put("find", "SELECT * FROM mart.ids\t");
    needs.put("find_function", "SELECT hr.safe(1)\t");
    needs.put("tables_near", "SELECT 1 FROM parquet.`s3://lake/other`\t");
    needs.put("may_read", "SELECT * FROM mart.ids\tann");
    try (Engine least = Engine.over(this::find).open()) {
      said.put("least", ask(least, List.copyOf(needs.values())));
    }
    try (Engine live = Engine.overMetastore(metastore).dialect("spark").open()) {
      said.put("metastore", describe(live.analyze(query)));
    }

    Engine engine = Engine.over(this).database("mart").mounts(Map.of("/mnt/lake", "s3://mounted")).open();
    said.put("asked", ask(engine, List.of(new String(System.in.readAllBytes(), "UTF-8").split("\n"))));
    needs.forEach((method, question) -> fail(engine, method, question));
    said.put("race", race(engine));

    engine.invalidateAll();
    faulty = "find";
    fault = () -> {
      engine.close();
      return null;
    };
    said.put("closed within", describe(engine.analyze("SELECT * FROM ids")));
    engine.close();
    try {
      engine.invalidateAll();
    } catch (IllegalStateException refusal) {
      said.put("closed", refusal.getMessage());
    }
  }

  public static void main(String[] arguments) throws Exception {
    Host host = new Host();
    host.run(arguments[0], arguments[1]);
    new ObjectMapper().writeValue(System.out, host.said);
  }
}
