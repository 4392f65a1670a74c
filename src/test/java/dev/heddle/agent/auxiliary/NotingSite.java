package dev.heddle.agent.auxiliary;

import dev.heddle.e2e.Project;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A site that any account can read, with Hadoop's jars, and {@link NotingHadoopService} on a class path of its own. */
public record NotingSite(Path folder) {
    public static final String CLASS = "dev.heddle.agent.auxiliary.NotingHadoopService";

    public SiteServiceOptions options(String className, String account) {
        try {
            if (Files.notExists(folder.resolve("yarn-site.xml"))) {
                write();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new SiteServiceOptions(
                Map.of("noting", className),
                List.of(folder.toString(), folder + "/lib/*"),
                Project.CHEAP_OPTIONS,
                account);
    }

    /** What the service of the agent with this data directory has written down. */
    public static List<String> notes(Path dataDir) {
        Path notes = dataDir.resolve("aux-services/noting/recovery/notes");
        try {
            return Files.exists(notes) ? Files.readAllLines(notes) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write() throws IOException {
        Path lib = Files.createDirectories(folder.resolve("lib"));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            Path jar = Path.of(entry);
            if (jar.getFileName().toString().matches("(hadoop-client|slf4j-api|commons-logging)-.*")) {
                Files.copy(jar, lib.resolve(jar.getFileName()));
            }
        }
        String classFile = CLASS.replace('.', '/') + ".class";
        Path own = folder.resolve("own").resolve(classFile);
        Files.createDirectories(own.getParent());
        try (InputStream in = NotingSite.class.getResourceAsStream("/" + classFile)) {
            Files.copy(in, own);
        }
        Files.writeString(folder.resolve("yarn-site.xml"), """
                <configuration>
                  <property><name>noting.word</name><value>hello</value></property>
                  <property><name>yarn.nodemanager.aux-services.noting.classpath</name><value>%s/own</value></property>
                </configuration>
                """.formatted(folder));
    }
}
