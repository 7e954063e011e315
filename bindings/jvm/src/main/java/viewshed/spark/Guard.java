package viewshed.spark;

import java.lang.reflect.Array;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Map$;

/** Decides what becomes of a plan. Threads may share it. */
final class Guard {
  private static final Logger LOG = LoggerFactory.getLogger(Extension.class);
  /** Code that, to serve a plan that was itself checked, makes further plans which name its files by path. */
  private static final List<String> WORKERS = List.of("org.apache.spark.sql.delta.", "org.apache.iceberg.",
      "org.apache.hudi.", "org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand");

  private final boolean denies;
  private final KnownTables tables;
  /** What was said of each node. Each step of a DataFrame is a plan of its own, which holds all the earlier ones. */
  private final Map<Object, Set<String>> warned = new WeakHashMap<>();

  Guard(boolean denies, KnownTables tables) {
    this.denies = denies;
    this.tables = tables;
    List<?> errors = tables.errors();
    if (!errors.isEmpty()) {
      LOG.warn("viewshed: some tables may be unguarded, since the sources have {} errors. The first is {}",
          errors.size(), errors.get(0));
    }
  }

  void check(Object plan, SessionPaths paths) {
    String refusal;
    try {
      refusal = judge(PlanReader.read(plan, paths));
    } catch (RuntimeException | LinkageError failure) {
      String fault = "viewshed: the plan cannot be checked: " + failure.getMessage();
      refusal = denies ? fault : null;
      if (!denies) warn(this, fault, fault);
    }
    if (refusal != null) throw Members.<RuntimeException>rethrow(analysisException(refusal, plan));
  }

  /** Warns, and gives the reason to refuse, or null. */
  private String judge(List<Access> accesses) {
    for (Access access : accesses) {
      List<KnownTables.Owner> owners = tables.at(access.path, access.isGlob);
      if (owners.isEmpty() || owners.stream().anyMatch(owner -> !owner.isBeneath && access.names(owner.table))) {
        continue;
      }
      if (isInnerPlan()) return null;
      for (KnownTables.Owner owner : owners) {
        if (access.names(owner.table)) continue;
        String fault = access.describe(owner);
        String message = "viewshed: " + fault + " (" + owner.path + "), and so skips that table's grants, masks and "
            + "row filters. Use " + owner.table + " by name.";
        if (denies && owner.isSure) return message;
        warn(access.node, fault, message);
      }
    }
    return null;
  }

  private synchronized void warn(Object node, String cause, String message) {
    if (warned.computeIfAbsent(node, absent -> new HashSet<>()).add(cause)) LOG.warn(message);
  }

  /** Such plans carry no mark, so only their caller tells them from a user's. This runs only before a complaint. */
  private static boolean isInnerPlan() {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(frame -> {
      String type = frame.getClassName();
      return WORKERS.stream().anyMatch(type::startsWith)
          || type.startsWith("org.apache.spark.") && frame.getMethodName().equals("inferSchema");
    }));
  }

  /** What Spark's clients expect of a plan that is refused. */
  private static Throwable analysisException(String message, Object plan) {
    try {
      ClassLoader spark = plan.getClass().getClassLoader();
      Class<?> contexts = Class.forName("[Lorg.apache.spark.QueryContext;", false, spark);
      Option<?> none = Option.empty();
      return (Throwable) spark.loadClass("org.apache.spark.sql.AnalysisException")
          .getConstructor(String.class, Option.class, Option.class, Option.class, Option.class,
              scala.collection.immutable.Map.class, contexts)
          .newInstance(message, none, none, none, none, Map$.MODULE$.empty(),
              Array.newInstance(contexts.getComponentType(), 0));
    } catch (ReflectiveOperationException otherVersion) {
      return new SecurityException(message);
    }
  }
}
