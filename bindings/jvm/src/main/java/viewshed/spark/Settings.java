package viewshed.spark;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import scala.Tuple2;

/** The application's {@code spark.viewshed.*}. They are not the session's, which a {@code SET} would change. */
final class Settings {
  private static final String PREFIX = "spark.viewshed.";

  private final Map<String, String> ofEngine = new TreeMap<>();
  private List<String> sources = List.of();
  private String mode = "warn";
  private String estate;

  Settings(Object sparkConf) {
    for (Object each : (Object[]) Members.call(sparkConf, "getAllWithPrefix", PREFIX)) {
      read((String) ((Tuple2<?, ?>) each)._1(), (String) ((Tuple2<?, ?>) each)._2());
    }
    if (!mode.equals("warn") && !mode.equals("deny")) throw wrong("mode must be warn or deny, not " + mode);
    if (sources.isEmpty()) throw wrong("sources must name a file, folder or metastore that defines the tables");
  }

  private void read(String key, String value) {
    if (key.equals("sources")) {
      sources = Arrays.stream(value.split(",")).map(String::strip).filter(path -> !path.isEmpty())
          .collect(Collectors.toList());
    } else if (key.equals("mode")) {
      mode = value.strip().toLowerCase(Locale.ROOT);
    } else if (key.equals("estate")) {
      estate = value;
    } else if (key.startsWith("set.")) {
      ofEngine.put(key.substring("set.".length()), value);
    } else {
      // A misspelt mode would otherwise only warn.
      throw wrong(key + " is no setting; there are sources, mode, estate and set.KEY");
    }
  }

  private static IllegalArgumentException wrong(String what) {
    return new IllegalArgumentException("viewshed: " + PREFIX + what);
  }

  boolean denies() {
    return mode.equals("deny");
  }

  List<String> sources() {
    return sources;
  }

  /** Null if none is named. */
  String estate() {
    return estate;
  }

  /** As the command's {@code --set} gives them. */
  Map<String, String> ofEngine() {
    return ofEngine;
  }
}
