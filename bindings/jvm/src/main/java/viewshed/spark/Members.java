package viewshed.spark;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import scala.Option;
import scala.Tuple2;

/**
 * Calls methods by name. The classes of a plan move, and their signatures change, between Spark 3.5 and 4 and between
 * Scala 2.12 and 2.13, and those of Hive and Delta may be absent. Their members' names stay.
 */
final class Members {
  private static final ClassValue<Map<String, Optional<Method>>> GETTERS = new ClassValue<>() {
    @Override
    protected Map<String, Optional<Method>> computeValue(Class<?> type) {
      return new ConcurrentHashMap<>();
    }
  };

  private Members() {}

  /** Follows a chain of getters, and opens each {@code Option}. Null if one is empty. Throws if a getter is missing. */
  static Object get(Object start, String... names) {
    Object value = start;
    for (String name : names) {
      if (value == null) return null;
      value = opened(invoke(getter(value.getClass(), name).orElse(null), name, value));
    }
    return value;
  }

  static String text(Object start, String... names) {
    Object value = get(start, names);
    return value == null ? null : value.toString();
  }

  /** As {@link #get}, for a member that only some classes or versions have. */
  static Object getIfPresent(Object owner, String name) {
    return owner != null && getter(owner.getClass(), name).isPresent() ? get(owner, name) : null;
  }

  static Object call(Object owner, String name, Object... arguments) {
    Class<?> type = owner instanceof Class ? (Class<?>) owner : owner.getClass();
    return invoke(find(type, name, arguments).orElse(null), name, owner, arguments);
  }

  static Object opened(Object value) {
    if (!(value instanceof Option)) return value;
    return ((Option<?>) value).isEmpty() ? null : ((Option<?>) value).get();
  }

  /** Of a Scala collection, or of null. */
  static List<Object> items(Object collection) {
    if (collection == null) return List.of();
    List<Object> items = new ArrayList<>();
    scala.collection.Iterator<?> each = ((scala.collection.Iterable<?>) collection).iterator();
    while (each.hasNext()) items.add(each.next());
    return items;
  }

  /** From a map of Scala's or Java's, whatever the case of its keys. */
  static String option(Object map, String key) {
    if (map instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
        if (key.equalsIgnoreCase((String) entry.getKey())) return (String) entry.getValue();
      }
      return null;
    }
    for (Object item : items(map)) {
      if (key.equalsIgnoreCase((String) ((Tuple2<?, ?>) item)._1())) return (String) ((Tuple2<?, ?>) item)._2();
    }
    return null;
  }

  /** Scala has no checked exceptions. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException rethrow(Throwable failure) throws T {
    throw (T) failure;
  }

  private static Optional<Method> getter(Class<?> type, String name) {
    Map<String, Optional<Method>> known = GETTERS.get(type);
    Optional<Method> method = known.get(name);
    return method != null ? method : known.computeIfAbsent(name, absent -> find(type, name));
  }

  private static Optional<Method> find(Class<?> type, String name, Object... arguments) {
    Optional<Method> found = Arrays.stream(type.getMethods())
        .filter(method -> method.getName().equals(name) && accepts(method.getParameterTypes(), arguments))
        .min(Comparator.comparing(Method::isBridge));
    // The method is public, but its class need not be.
    found.ifPresent(Method::trySetAccessible);
    return found;
  }

  private static boolean accepts(Class<?>[] parameters, Object[] arguments) {
    if (parameters.length != arguments.length) return false;
    for (int i = 0; i < parameters.length; ++i) {
      if (!parameters[i].isInstance(arguments[i])) return false;
    }
    return true;
  }

  private static Object invoke(Method method, String name, Object owner, Object... arguments) {
    try {
      if (method == null) throw new NoSuchMethodException(owner.getClass().getName() + "." + name);
      return method.invoke(owner, arguments);
    } catch (InvocationTargetException failure) {
      throw Members.<RuntimeException>rethrow(failure.getCause());
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("this version of Spark or Delta is not supported (" + failure + ")", failure);
    }
  }
}
