package viewshed;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Unpacks the jar's native library, once, and gives its C interface. */
final class NativeLibrary {
  interface Asked extends Callback {
    void invoke(Pointer context, Pointer question, Pointer request, Pointer lookup);
  }

  interface Functions extends Library {
    int viewshed_load(String request, PointerByReference warehouse, PointerByReference reply);

    int viewshed_open(String request, Asked catalog, Pointer context, PointerByReference warehouse,
        PointerByReference reply);

    void viewshed_answer(Pointer lookup, int status, String text);

    int viewshed_call(Pointer warehouse, String command, String request, PointerByReference reply);

    void viewshed_free(Pointer reply);

    void viewshed_close(Pointer warehouse);
  }

  /** RTLD_NOW, without the RTLD_GLOBAL that JNA would add. */
  private static final int OPEN_FLAGS = 2;

  private static Functions functions;

  private NativeLibrary() {}

  static synchronized Functions functions() {
    if (functions != null) return functions;
    try {
      functions = Native.load(unpack().resolve("libviewshed.so").toString(), Functions.class,
          Map.of(Library.OPTION_STRING_ENCODING, "UTF-8", Library.OPTION_OPEN_FLAGS, OPEN_FLAGS));
      return functions;
    } catch (IOException | UnsatisfiedLinkError failure) {
      throw new ViewshedException("the native library did not load (" + failure
          + "). -Dviewshed.tmpdir must name a folder that can be written and is not mounted noexec", failure);
    }
  }

  /** Frees a reply and returns its text, or throws that if {@code status} is a failure. */
  static String take(Functions library, int status, PointerByReference reply) {
    if (reply.getValue() == null) throw new OutOfMemoryError("in viewshed's native library");
    try {
      String text = reply.getValue().getString(0, "UTF-8");
      if (status != 0) throw new ViewshedException(text);
      return text;
    } finally {
      library.viewshed_free(reply.getValue());
    }
  }

  /** The files stay until the JVM exits, since Kerberos loads its part only when it is used. */
  private static Path unpack() throws IOException {
    String platform = System.getProperty("os.name").toLowerCase(Locale.ROOT) + "-"
        + System.getProperty("os.arch").replace("amd64", "x86_64");
    String files;
    try (InputStream list = resource(platform, "files.txt")) {
      files = new String(list.readAllBytes(), StandardCharsets.UTF_8);
    }
    Path parent = Path.of(System.getProperty("viewshed.tmpdir", System.getProperty("java.io.tmpdir")));
    Path folder = Files.createTempDirectory(parent.toAbsolutePath(), "viewshed");
    folder.toFile().deleteOnExit();
    for (String name : files.split("\n")) {
      Path file = folder.resolve(name);
      Files.createDirectories(file.getParent()).toFile().deleteOnExit();
      file.toFile().deleteOnExit();
      try (InputStream content = resource(platform, name)) {
        Files.copy(content, file);
      }
    }
    return folder;
  }

  private static InputStream resource(String platform, String name) {
    InputStream content = NativeLibrary.class.getResourceAsStream("native/" + platform + "/" + name);
    if (content == null) throw new ViewshedException("this jar has no native library for " + platform);
    return content;
  }
}
