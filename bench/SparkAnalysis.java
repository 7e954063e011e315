import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * For each query, prints the median nanoseconds of CPU that its analysis takes, and that the extension takes of those.
 * The difference of two whole analyses would be lost in their noise. spark_extension.py writes the input.
 */
public final class SparkAnalysis {
  private static final int WARM_UPS = 2;
  private static final int ROUNDS = 3;
  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

  private static long started;
  private static long inExtension;

  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().master("local[1]").config("spark.ui.enabled", "false")
        .config("spark.driver.host", "127.0.0.1").config("spark.viewshed.sources", "known.sql")
        .config("spark.viewshed.mode", "deny").withExtensions(SparkAnalysis::injectTimed).getOrCreate();
    spark.sparkContext().setLogLevel("OFF");
    for (String statement : Files.readString(Path.of("setup.txt")).split("\0")) spark.sql(statement);
    spark.sql("USE tpcds");
    expectRefusal(spark);

    String[] queries = Files.readString(Path.of("queries.txt")).split("\0");
    long[][] whole = new long[queries.length][ROUNDS];
    long[][] own = new long[queries.length][ROUNDS];
    for (int round = -WARM_UPS; round < ROUNDS; ++round) {
      for (int i = 0; i < queries.length; ++i) {
        LogicalPlan plan = spark.sessionState().sqlParser().parsePlan(queries[i]);
        inExtension = 0;
        long start = CLOCK.getCurrentThreadCpuTime();
        spark.sessionState().analyzer().executeAndCheck(plan, new QueryPlanningTracker(scala.Option.empty()));
        whole[i][Math.max(round, 0)] = CLOCK.getCurrentThreadCpuTime() - start;
        own[i][Math.max(round, 0)] = inExtension;
      }
    }
    for (int i = 0; i < queries.length; ++i) System.out.println(median(whole[i]) + " " + median(own[i]));
    spark.stop();
  }

  /** Spark runs check rules in the order of their injection. */
  private static BoxedUnit injectTimed(SparkSessionExtensions extensions) {
    extensions.injectCheckRule(session -> rule(() -> started = CLOCK.getCurrentThreadCpuTime()));
    new viewshed.spark.Extension().apply(extensions);
    extensions.injectCheckRule(session -> rule(() -> inExtension += CLOCK.getCurrentThreadCpuTime() - started));
    return BoxedUnit.UNIT;
  }

  private static Function1<LogicalPlan, BoxedUnit> rule(Runnable action) {
    return plan -> {
      action.run();
      return BoxedUnit.UNIT;
    };
  }

  private static void expectRefusal(SparkSession spark) throws Exception {
    Path files = Files.createDirectories(Path.of("store").toAbsolutePath());
    try {
      spark.read().schema("id INT").parquet(files.toString());
    } catch (Exception refusal) {
      if (refusal.getMessage().contains("the files of tpcds.store")) return;
    }
    throw new IllegalStateException("the extension is not at work");
  }

  private static long median(long[] times) {
    Arrays.sort(times);
    return times[times.length / 2];
  }
}
