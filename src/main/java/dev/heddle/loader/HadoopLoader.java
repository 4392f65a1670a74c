package dev.heddle.loader;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.jar.JarEntry;
import java.util.stream.Stream;

/**
 * The class loader of Hadoop's libraries and of {@code dev.heddle.hadoop}, which is linked against them. It shares the
 * JDK, SLF4J and the rest of Heddle with the process, and no other library.
 */
public final class HadoopLoader extends URLClassLoader {
    /** The variable that names a site's own jars, such as those of another file system or kind of token. */
    public static final String CLASS_PATH = "HEDDLE_HADOOP_CLASSPATH";

    private static final String FOLDER = "hadoop-lib";
    private static final ClassLoader HEDDLE = HadoopLoader.class.getClassLoader();

    static {
        registerAsParallelCapable();
    }

    private HadoopLoader(List<URL> path) {
        super("hadoop", path.toArray(URL[]::new), getPlatformClassLoader());
    }

    /**
     * Unpacks the libraries into {@code dataDir}, which no other process may be using. The site's folder is on the class
     * path, since that is where Hadoop looks for its settings.
     */
    public static HadoopLoader open(Path site, Path dataDir) throws IOException {
        Path folder = dataDir.resolve(FOLDER);
        Files.createDirectories(folder);
        List<URL> path = new ArrayList<>(List.of(site.toUri().toURL()));
        URL packed = HEDDLE.getResource(FOLDER + "/");
        if (packed == null || !(packed.openConnection() instanceof JarURLConnection connection)) {
            throw new IOException("Hadoop's libraries come only with the packaged heddle.jar");
        }
        String prefix = connection.getEntryName();
        for (JarEntry entry : Collections.list(connection.getJarFile().entries())) {
            if (entry.getName().startsWith(prefix) && !entry.isDirectory()) {
                Path jar = folder.resolve(entry.getName().substring(prefix.length()));
                try (InputStream in = connection.getJarFile().getInputStream(entry)) {
                    Files.copy(in, jar, StandardCopyOption.REPLACE_EXISTING);
                }
                path.add(jar.toUri().toURL());
            }
        }
        for (String entry : System.getenv().getOrDefault(CLASS_PATH, "").split(":", -1)) {
            for (Path jar : entry.isBlank() ? List.<Path>of() : expand(entry)) {
                path.add(jar.toUri().toURL());
            }
        }
        return new HadoopLoader(path);
    }

    /** As on Java's class path, {@code folder/*} stands for the folder's jars, and an entry may be missing. */
    private static List<Path> expand(String entry) throws IOException {
        Path named = Path.of(entry.endsWith("/*") ? entry.substring(0, entry.length() - 1) : entry);
        if (!entry.endsWith("/*") || !Files.isDirectory(named)) {
            return List.of(named);
        }
        try (Stream<Path> files = Files.list(named)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    /** Makes daemon threads that know the classes of {@code user}, even if the dispatcher is the one to start them. */
    public static ThreadFactory threads(String name, Class<?> user) {
        return work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            thread.setContextClassLoader(user.getClassLoader());
            return thread;
        };
    }

    /**
     * Calls the only public constructor of a class in {@code dev.heddle.hadoop}, and throws what that throws. Threads
     * that it starts inherit this as their context class loader, through which Hadoop finds classes and files.
     */
    public <T> T create(String className, Class<T> type, Object... arguments) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(this);
        try {
            return type.cast(loadClass(className).getConstructors()[0].newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.startsWith("dev.heddle.hadoop.")) {
            return define(name);
        }
        return name.startsWith("dev.heddle.") || name.startsWith("org.slf4j.")
                ? HEDDLE.loadClass(name)
                : super.findClass(name);
    }

    private Class<?> define(String name) throws ClassNotFoundException {
        try (InputStream in = HEDDLE.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
