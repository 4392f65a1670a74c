package dev.heddle.e2e.yarn;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sets a cluster up for MapReduce, as docs/yarn-adapter.md says, and runs {@link WordCount} on it. */
final class MapReduce {
    private static final String SITE = "mapred-site.xml";

    private final String hadoopJars = Frameworks.HADOOP.folder().resolve("*").toString();
    private final Sandbox sandbox;
    private final YarnCluster cluster;

    /** Before the cluster starts. */
    MapReduce(Sandbox sandbox, YarnCluster cluster) {
        this.sandbox = sandbox;
        this.cluster = cluster;
        cluster.withAgentOptions("--aux-service=mapreduce_shuffle")
                .set(SITE, "mapreduce.application.classpath", hadoopJars)
                // Hadoop ignores an empty value, but not one that expands to nothing.
                .set(SITE, "mapreduce.jobhistory.address", "${env.NO_HISTORY_SERVER:-}")
                .set(SITE, "yarn.app.mapreduce.am.resource.mb", "768")
                .set(SITE, "yarn.app.mapreduce.am.command-opts", "-Xmx256m " + YarnCluster.CHEAP_JVM)
                .set(SITE, "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "250")
                .set(SITE, "mapreduce.client.progressmonitor.pollinterval", "250")
                .set(SITE, "mapreduce.task.io.sort.mb", "16");
        for (String task : List.of("map", "reduce")) {
            cluster.set(SITE, "mapreduce." + task + ".memory.mb", "768")
                    .set(SITE, "mapreduce." + task + ".java.opts", "-Xmx192m " + YarnCluster.CHEAP_JVM)
                    .set(SITE, "mapreduce." + task + ".speculative", "false")
                    .set(SITE, "mapreduce." + task + ".maxattempts", "1");
        }
    }

    /** Writes files of seeded words, one for each map, and returns how often each word occurs. */
    Map<String, Long> writeInput(String folder, int files) {
        Random random = new Random(7);
        List<String> texts = IntStream.range(0, files)
                .mapToObj(file -> random.ints(60_000, 0, 500)
                        .mapToObj(word -> "w" + word + (random.nextInt(10) == 0 ? "\n" : " "))
                        .collect(joining())
                        .strip())
                .toList();
        for (int file = 0; file < files; file++) {
            sandbox.write(folder + "/" + file + ".txt", texts.get(file));
        }
        return texts.stream().flatMap(text -> Stream.of(text.split("\\s"))).collect(groupingBy(w -> w, counting()));
    }

    /** The nodes have only Hadoop's jars: the adapter travels with the job, as {@code hadoop-conf} arranges. */
    Program startWordCount(String user, String... arguments) throws IOException {
        Path conf = sandbox.path("client-conf");
        if (Files.notExists(conf)) {
            cluster.heddle("hadoop-conf", conf.toString(), "--from=" + cluster.conf(), "--server=" + YarnCluster.URL)
                    .output();
        }
        String classPath = conf + ":" + conf.resolve("heddle-hadoop.jar") + ":" + pack(sandbox, WordCount.class) + ":"
                + hadoopJars;
        List<String> command = Project.java("-cp", classPath, WordCount.class.getName());
        command.addAll(List.of(arguments));
        return cluster.start(command, Map.of("HADOOP_USER_NAME", user));
    }

    /** With nothing of Heddle, on a {@link YarnCluster#stock} site. */
    Program startStockWordCount(String... arguments) throws IOException {
        return startStockWordCount(Map.of(), arguments);
    }

    Program startStockWordCount(Map<String, String> env, String... arguments) throws IOException {
        String classPath = cluster.conf() + ":" + pack(sandbox, WordCount.class) + ":" + hadoopJars;
        List<String> command =
                Project.java("-cp", classPath, WordCount.class.getName(), "-Dmapreduce.framework.name=yarn");
        command.addAll(List.of(arguments));
        return cluster.start(command, env);
    }

    /** From what {@link WordCount} printed. Throws if a word came from two reducers. */
    static Map<String, Long> counts(String printed) {
        return printed.lines().map(line -> line.split("\t")).collect(toMap(f -> f[1], f -> Long.valueOf(f[2])));
    }

    /** A jar of one class and those inside it. */
    static Path pack(Sandbox sandbox, Class<?> main) throws IOException {
        Path jar = sandbox.path(main.getSimpleName() + ".jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (Class<?> type : main.getNestMembers()) {
                String name = type.getName().replace('.', '/') + ".class";
                out.putNextEntry(new JarEntry(name));
                try (InputStream in = type.getResourceAsStream("/" + name)) {
                    in.transferTo(out);
                }
            }
        }
        return jar;
    }
}
