package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Hadoop's jars and the driver that is compiled against them, in target/yarn and apart from Heddle's build. */
final class YarnJars {
    private static final Path POM = Path.of("bench/yarn/pom.xml");
    private static final Path LIB = Path.of("target/yarn/lib").toAbsolutePath();
    private static final Path CLASSES = LIB.resolveSibling("classes");

    private YarnJars() {}

    static void prepare() throws IOException, InterruptedException {
        Path resolved = LIB.resolve("resolved.pom");
        if (!Files.exists(resolved) || Files.mismatch(POM, resolved) >= 0) {
            System.err.println("fetching Hadoop's jars into " + LIB);
            FileSystemUtils.deleteRecursively(LIB);
            Rig.output(new ProcessBuilder(
                    "./mvnw",
                    "-B",
                    "-q",
                    "--file=" + POM,
                    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
                    "-DincludeScope=runtime",
                    "-DoutputDirectory=" + LIB));
            Files.copy(POM, resolved);
        }
        FileSystemUtils.deleteRecursively(CLASSES);
        Rig.output(new ProcessBuilder(
                Rig.jdk("javac"),
                "-J-XX:TieredStopAtLevel=1",
                "-proc:none",
                "-d",
                CLASSES.toString(),
                "-cp",
                LIB + "/*",
                "--source-path",
                "bench/yarn/src:bench/src",
                "bench/yarn/src/dev/heddle/bench/yarn/YarnLoad.java",
                "bench/yarn/src/dev/heddle/bench/yarn/YarnSmallFiles.java",
                "bench/yarn/src/dev/heddle/bench/yarn/OneNodeHdfs.java"));
    }

    static String classPath() {
        return LIB + "/*:" + CLASSES;
    }

    static Path distributedShell() throws IOException {
        try (Stream<Path> jars = Files.list(LIB)) {
            return jars.filter(jar -> jar.getFileName().toString().contains("distributedshell"))
                    .findFirst()
                    .orElseThrow(() -> new IOException("DistributedShell's jar is not in " + LIB));
        }
    }
}
