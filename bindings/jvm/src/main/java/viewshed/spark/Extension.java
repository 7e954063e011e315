package viewshed.spark;

import static viewshed.spark.Members.call;
import static viewshed.spark.Members.get;

import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * For {@code spark.sql.extensions}: warns of, or refuses, each plan that reaches a known table's files other than by
 * that table's name. It is a guard rail. Whoever holds the storage credential can go around it.
 */
public final class Extension implements Function1<Object, BoxedUnit> {
  /** Shared by a session and all that are derived from it. */
  private Guard guard;

  /** Spark calls it. */
  public Extension() {}

  @Override
  public BoxedUnit apply(Object extensions) {
    Function1<Object, Function1<Object, BoxedUnit>> ruleOfSession = session -> {
      Guard shared = guard(session);
      SessionPaths paths = new SessionPaths(session);
      return plan -> {
        shared.check(plan, paths);
        return BoxedUnit.UNIT;
      };
    };
    call(extensions, "injectCheckRule", ruleOfSession);
    return BoxedUnit.UNIT;
  }

  private synchronized Guard guard(Object session) {
    if (guard == null) {
      Settings settings = new Settings(get(session, "sparkContext", "getConf"));
      guard = new Guard(settings.denies(), new KnownTables(settings, new SessionPaths(session)));
    }
    return guard;
  }
}
