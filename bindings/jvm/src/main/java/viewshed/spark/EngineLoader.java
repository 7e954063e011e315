package viewshed.spark;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;

/**
 * Loads the library's classes a second time, with the copy of JNA that the jar keeps in a folder. Spark has no JNA. It
 * cannot be renamed, since its native part knows its names, and at the top of the jar it would clash with a host's own.
 */
final class EngineLoader extends ClassLoader {
  static final EngineLoader INSTANCE = new EngineLoader();

  private static final String JNA = "com/sun/jna/";

  private EngineLoader() {
    super(EngineLoader.class.getClassLoader());
  }

  @Override
  public URL getResource(String name) {
    return super.getResource(name.startsWith(JNA) ? "viewshed/spark/jna/" + name : name);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    if (!file.startsWith(JNA) && !file.startsWith("viewshed/")) return super.loadClass(name, resolve);
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) return loaded;
    try (InputStream content = getResourceAsStream(file)) {
      if (content == null) throw new ClassNotFoundException(name);
      byte[] bytes = content.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException failure) {
      throw new ClassNotFoundException(name, failure);
    }
  }
}
