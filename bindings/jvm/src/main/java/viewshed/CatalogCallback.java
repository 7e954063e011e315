package viewshed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.sun.jna.Pointer;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Puts the native library's questions to a {@link Catalog}. */
final class CatalogCallback implements NativeLibrary.Asked {
  static final List<String> QUESTIONS = List.of("find", "find_function", "tables_near", "may_read");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FOUND = 1;
  private static final int NOT_FOUND = 2;
  private static final int UNKNOWN = 3;
  private static final int FAILED = 4;

  private final NativeLibrary.Functions library = NativeLibrary.functions();
  private final Catalog catalog;

  CatalogCallback(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public void invoke(Pointer context, Pointer question, Pointer request, Pointer lookup) {
    String asked = question.getString(0, "UTF-8");
    try {
      Optional<? extends JsonNode> found = ask(asked, JSON.readTree(request.getString(0, "UTF-8")));
      int otherwise = asked.equals("tables_near") ? UNKNOWN : NOT_FOUND;
      library.viewshed_answer(lookup, found.isPresent() ? FOUND : otherwise, found.map(Object::toString).orElse(null));
    } catch (Throwable failure) {
      // Nothing can be thrown through native code, not even an Error.
      if (failure instanceof InterruptedException) Thread.currentThread().interrupt();
      library.viewshed_answer(lookup, FAILED, asked + " threw " + failure);
    }
  }

  private Optional<? extends JsonNode> ask(String question, JsonNode request) throws Exception {
    Catalog.Name name = new Catalog.Name(request.path("database").asText(), request.path("name").asText());
    switch (question) {
      case "find":
        return given(catalog.find(name)).map(object -> object.json);
      case "find_function":
        return given(catalog.findFunction(name)).map(function -> function.json);
      case "tables_near":
        return given(catalog.tablesNear(request.get("location").asText())).map(CatalogCallback::tables);
      case "may_read":
        String user = request.get("user").asText();
        Analysis.Verdict verdict = catalog.mayRead(user, name, request.get("directly").asBoolean());
        return Optional.of(JSON.createObjectNode().put("verdict", given(verdict).name().toLowerCase(Locale.ROOT)));
      default:
        throw new UnsupportedOperationException(question);
    }
  }

  private static <T> T given(T answer) {
    return Objects.requireNonNull(answer, "the catalog returned null");
  }

  private static JsonNode tables(Collection<Catalog.Name> names) {
    ArrayNode tables = JSON.createArrayNode();
    for (Catalog.Name name : names) tables.addObject().put("database", name.database()).put("name", name.name());
    return JSON.createObjectNode().set("tables", tables);
  }
}
