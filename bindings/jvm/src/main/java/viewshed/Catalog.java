package viewshed;

import java.util.Collection;
import java.util.Objects;
import java.util.Optional;

/**
 * How an {@link Engine} asks its host what exists. Implement {@link #find}, and whichever of the others you can answer.
 *
 * <p>Methods are called on the thread of {@code analyze}, so from many at once, with names in lower case. Anything
 * thrown, or null, is a failed look-up: the verdict is not to allow, and the next call asks again.
 */
public interface Catalog {
  /** Of a table, a view or a function. */
  final class Name {
    private final String database;
    private final String name;

    public Name(String database, String name) {
      this.database = Objects.requireNonNull(database, "database");
      this.name = Objects.requireNonNull(name, "name");
    }

    public String database() {
      return database;
    }

    public String name() {
      return name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Name && ((Name) other).database.equals(database) && ((Name) other).name.equals(name);
    }

    @Override
    public int hashCode() {
      return Objects.hash(database, name);
    }

    @Override
    public String toString() {
      return database + "." + name;
    }
  }

  /** Empty if it does not exist. The answer is remembered until it is invalidated. */
  Optional<CatalogObject> find(Name name) throws Exception;

  /** Likewise. Also asked about the names of built-in functions. */
  default Optional<CatalogFunction> findFunction(Name name) throws Exception {
    return Optional.empty();
  }

  /**
   * The tables that may have files in, at or above {@code location}, which may be a glob. The engine compares the
   * locations itself, so too many is harmless, and one too few hides a bypass. No collection means "cannot tell".
   */
  default Optional<Collection<Name>> tablesNear(String location) throws Exception {
    return Optional.empty();
  }

  /**
   * Asked of each table and view that a user's query reaches, and never remembered. {@code directly} says that the
   * query names it itself, not only through a view.
   */
  default Analysis.Verdict mayRead(String user, Name name, boolean directly) throws Exception {
    return Analysis.Verdict.UNKNOWN;
  }
}
