package dev.heddle.bench.versus;

import static java.util.stream.Collectors.joining;

import dev.heddle.bench.Rig;
import dev.heddle.bench.Server;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Round;
import dev.heddle.bench.measure.Schedule;
import java.io.IOException;
import java.io.Reader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.web.util.HtmlUtils;

/** A folder with the configuration and the state of one YARN cluster, all of whose addresses are on loopback. */
final class YarnHome {
    private static final Path SOURCES = Path.of("bench/yarn");
    private static final String WEB_ADDRESS = "yarn.resourcemanager.webapp.address";
    private static final List<String> ADDRESSES = List.of(
            WEB_ADDRESS,
            "yarn.resourcemanager.address",
            "yarn.resourcemanager.admin.address",
            "yarn.resourcemanager.scheduler.address",
            "yarn.resourcemanager.resource-tracker.address",
            "yarn.nodemanager.address",
            "yarn.nodemanager.localizer.address",
            "yarn.nodemanager.webapp.address",
            "yarn.nodemanager.collector-service.address");

    private final Properties settings = new Properties();
    private final Rig rig;
    private final Path folder;
    private final Path conf;
    private final Path hosts;

    YarnHome(Rig rig, String tuning, Map<String, String> overrides) throws IOException {
        this.rig = rig;
        folder = Files.createTempDirectory(rig.path(""), "yarn-");
        conf = Files.createDirectory(folder.resolve("conf"));
        read(SOURCES.resolve("cluster.properties"));
        read(SOURCES.resolve("tuning/" + tuning + ".properties"));
        settings.putAll(overrides);
        settings.put("bench.folder", folder.toString());
        settings.put("yarn.application.classpath", classPath().replace(':', ','));
        Queue<Integer> ports = freePorts(ADDRESSES.size());
        ADDRESSES.forEach(address -> settings.put(address, "127.0.0.1:" + ports.remove()));

        // Each part of Hadoop lays its defaults and its own file over the others', so all files get all settings.
        for (String file : List.of("core-site.xml", "yarn-site.xml", "capacity-scheduler.xml")) {
            Files.writeString(conf.resolve(file), xml());
        }
        Files.copy(SOURCES.resolve("log4j.properties"), conf.resolve("log4j.properties"));
        String hostname = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        hosts = Files.writeString(conf.resolve("hosts"), "127.0.0.1 localhost " + hostname + "\n");
    }

    /** The ResourceManager resolves each node's name. The JDK reads the whole file for each, so it is kept short. */
    void nameSimulatedNodes() throws IOException {
        String names = IntStream.range(0, new Options(Schedule.DEFAULTS).number("nodes"))
                .mapToObj(n -> (n % 100 == 0 ? "\n127.0.0.1" : "") + " node-" + n)
                .collect(joining());
        Files.writeString(hosts, names + "\n", StandardOpenOption.APPEND);
    }

    /** Runs the load driver against whichever server listens at this configuration's addresses. */
    List<Round> runLoad(Work work, long serverPid, List<String> arguments) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(Contender.DRIVER_OPTIONS);
        words.addAll(List.of("dev.heddle.bench.yarn.YarnLoad", "pid=" + serverPid, "successes=" + successes()));
        words.add("cycle=" + (work == Work.CYCLE));
        words.addAll(arguments);
        words.addAll(words("bench.load"));
        return Contender.rounds(rig.run(java(words)));
    }

    /** Starts an agent or a NodeManager with this configuration, and returns when it has joined {@code server}. */
    Process startNode(Server server, boolean agent) throws IOException, InterruptedException {
        ProcessBuilder nodeManager = java(List.of("org.apache.hadoop.yarn.server.nodemanager.NodeManager"));
        Process node =
                agent ? rig.heddle("agent", "--yarn-conf=" + conf, "--server=" + server.url()) : rig.start(nodeManager);
        rig.await(URI.create(server.url() + "/api/v1/nodes"), "RUNNING");
        return node;
    }

    /** Where the driver leaves its {@code SuccessLog}. */
    Path successes() {
        return folder.resolve("successes");
    }

    Path conf() {
        return conf;
    }

    /** Keeps a JVM from asking any name server. */
    String hostsOption() {
        return "-Djdk.net.hosts.file=" + hosts;
    }

    int webPort() {
        return Integer.parseInt(settings.getProperty(WEB_ADDRESS).replace("127.0.0.1:", ""));
    }

    /** A setting's value, split at spaces. */
    List<String> words(String setting) {
        return Stream.of(settings.getProperty(setting, "").split(" "))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    /** A JVM with Hadoop and this configuration. */
    ProcessBuilder java(List<String> words) {
        List<String> command = new ArrayList<>(List.of(
                Rig.jdk("java"),
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.net.preferIPv4Stack=true",
                hostsOption(),
                "-Dsun.net.inetaddr.ttl=-1",
                "-Djava.io.tmpdir=" + folder,
                "-Duser.home=" + folder,
                "-Dyarn.log.dir=" + folder.resolve("logs"),
                "-cp",
                classPath()));
        command.addAll(words);
        ProcessBuilder process = new ProcessBuilder(command);
        process.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // Hadoop's own scripts set this.
        process.environment().putIfAbsent("MALLOC_ARENA_MAX", "4");
        return process;
    }

    private String classPath() {
        return conf + ":" + YarnJars.classPath();
    }

    private void read(Path file) throws IOException {
        try (Reader text = Files.newBufferedReader(file)) {
            settings.load(text);
        }
    }

    private String xml() {
        return settings.stringPropertyNames().stream()
                .sorted()
                .map(name -> "<property><name>%s</name><value>%s</value></property>\n"
                        .formatted(name, HtmlUtils.htmlEscapeDecimal(settings.getProperty(name))))
                .collect(joining("", "<configuration>\n", "</configuration>\n"));
    }

    private static Queue<Integer> freePorts(int count) throws IOException {
        Set<Integer> ports = new HashSet<>();
        while (ports.size() < count) {
            ports.add(Rig.freePort());
        }
        return new ArrayDeque<>(ports);
    }
}
