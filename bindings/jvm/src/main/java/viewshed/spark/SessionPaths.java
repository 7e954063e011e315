package viewshed.spark;

import static viewshed.spark.Members.call;
import static viewshed.spark.Members.get;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What a path means in one session. */
final class SessionPaths {
  /** What decides where a path points. Other settings can hold credentials, and are not read. */
  private static final String PLACING = "^(fs\\.defaultFS|fs\\.viewfs\\.mounttable\\..*|fs\\.\\w+\\.impl"
      + "|dfs\\.(nameservices|ha\\.namenodes\\..*|namenode\\.\\w+-address\\..*))$";

  private final Object session;

  SessionPaths(Object session) {
    this.session = session;
  }

  /** As the text of a {@code core-site.xml}. */
  String fileSystems() {
    Configuration placing = new Configuration(false);
    Configuration all = (Configuration) get(session, "sparkContext", "hadoopConfiguration");
    for (Map.Entry<String, String> setting : all.getValByRegex(PLACING).entrySet()) {
      placing.set(setting.getKey(), setting.getValue());
    }
    try {
      StringWriter text = new StringWriter();
      placing.writeXml(text);
      return text.toString();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A data source that has no files may take any text as its path. */
  static boolean isPath(Object written) {
    try {
      return written != null && pathOf(written) != null;
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }

  /** With a scheme. {@code written} is a {@code Path}, a {@code URI} or a string. */
  String qualified(Object written) {
    Path path = pathOf(written);
    URI uri = path.toUri();
    if (uri.getScheme() != null && (uri.getAuthority() != null || uri.getScheme().equals("file"))) {
      return path.toString();
    }
    try {
      Configuration settings = (Configuration) get(session, "sessionState", "newHadoopConf");
      URI usual = FileSystem.getDefaultUri(settings);
      // Only a relative path needs the file system itself, for its working directory.
      Path home = path.isAbsolute() ? new Path("/") : FileSystem.get(settings).getWorkingDirectory();
      return (uri.getScheme() == null || uri.getScheme().equals(usual.getScheme())
          ? path.makeQualified(usual, home) : path).toString();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A path on the driver's disk. */
  static Path local(Object written) {
    return pathOf(written).makeQualified(URI.create("file:///"), new Path(System.getProperty("user.dir")));
  }

  /** A table's relative location is under that of its database. */
  Object inDatabase(String database, Object location) {
    if (pathOf(location).isAbsolute()) return location;
    Object catalog = get(session, "sessionState", "catalog");
    if (!(Boolean) call(catalog, "databaseExists", database)) return location;
    return new Path(pathOf(get(call(catalog, "getDatabaseMetadata", database), "locationUri")), pathOf(location));
  }

  /** A partition's relative location is under that of its table. */
  Object inTable(Object identifier, Object location) {
    if (pathOf(location).isAbsolute()) return location;
    Object table = call(get(session, "sessionState", "catalog"), "getTableMetadata", identifier);
    return new Path(pathOf(get(table, "location")), pathOf(location));
  }

  String currentDatabase() {
    return Members.text(session, "sessionState", "catalog", "getCurrentDatabase");
  }

  private static Path pathOf(Object written) {
    if (written instanceof Path) return (Path) written;
    return written instanceof URI ? new Path((URI) written) : new Path(written.toString());
  }
}
