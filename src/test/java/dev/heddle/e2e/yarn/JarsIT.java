package dev.heddle.e2e.yarn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Project;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class JarsIT {
    /** A class outside the JDK, as class files name it, alone or in a descriptor. */
    private static final Pattern FOREIGN =
            Pattern.compile("(?<![a-z]/)(dev|com|org|tools)(/[a-z][a-z0-9]*)+/[A-Z]\\w*");

    @Test
    void theMainJarKeepsHadoopOffItsClassPathAndHasNoneOfItsDaemons() throws IOException {
        try (ZipFile jar = new ZipFile(Project.JAR.toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .contains(
                            "BOOT-INF/classes/dev/heddle/cli/Main.class",
                            "BOOT-INF/classes/hadoop-lib/hadoop-common.jar")
                    .noneMatch(name -> name.matches(
                            ".*(org/apache/hadoop|BOOT-INF/lib/hadoop|resourcemanager|server-nodemanager).*"));
        }
    }

    @Test
    void theAdapterKeepsAllThatItBringsBelowItsOwnPackage() throws IOException {
        try (ZipFile jar = new ZipFile(Frameworks.adapter().toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .contains("dev/heddle/hadoop/HeddleRpc.class")
                    .allMatch(name ->
                            name.matches("dev/heddle/hadoop/.*|META-INF/(MANIFEST.MF|[^/]*(LICENSE|NOTICE)[^/]*)"));
        }
    }

    /** Missing annotations do no harm, and the JDK has the XML packages. */
    @Test
    void theAdapterNeedsOnlyHadoopAndItsLogging() throws IOException {
        Set<String> needed = new TreeSet<>();
        try (ZipFile jar = new ZipFile(Frameworks.adapter().toFile())) {
            for (ZipEntry entry : jar.stream()
                    .filter(each -> each.getName().endsWith(".class"))
                    .toList()) {
                String bytes = new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1);
                FOREIGN.matcher(bytes).results().forEach(name -> needed.add(name.group()));
            }
        }
        // It holds only constants. The compiler inlines them and still names the class, which is never loaded.
        needed.remove("dev/heddle/api/Env");
        assertThat(needed)
                .anyMatch(name -> name.startsWith("org/apache/hadoop/yarn/"))
                .allMatch(name -> name.matches(
                        "(dev/heddle/hadoop|org/(apache/hadoop|slf4j|jspecify|ietf/jgss|w3c/dom|xml/sax))/.*"))
                .noneMatch(name -> name.matches("org/apache/hadoop/(shaded|thirdparty)/.*"));
    }
}
