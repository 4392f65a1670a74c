package dev.heddle.cli.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.Env;
import dev.heddle.cli.command.Subcommand;
import dev.heddle.cli.command.TlsFlags;
import dev.heddle.cli.command.TokenFile;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.Connection;
import dev.heddle.tls.Trust;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = "Write the settings with which Spark, MapReduce and yarn use this cluster.",
        footer = "%nThen `. DIR/heddle-env.sh`, and submit as to YARN.")
public final class HadoopConfCommand extends Subcommand {
    private static final String JAR = "heddle-hadoop.jar";
    private static final String TYPES = "yarn.resource-types";
    private static final String GPU = "yarn.io/gpu";
    private static final String SCRIPT = "heddle-env.sh";

    @Parameters(paramLabel = "DIR", description = "The folder to write, which becomes HADOOP_CONF_DIR.")
    Path folder = Path.of("");

    @Option(
            names = "--from",
            paramLabel = "DIR",
            description = "A Hadoop site whose files to start from, such as /etc/hadoop/conf. It is not changed.")
    @Nullable
    Path from;

    @Option(
            names = "--update",
            description =
                    "Change files that DIR already has. Their other settings stay, and the old text is kept as NAME.bak.")
    boolean update;

    @Option(
            names = "--server",
            paramLabel = "URL[,URL]",
            description = "The servers. Default: HEDDLE_SERVER, or " + Connection.DEFAULT_URL + ".")
    @Nullable
    String server;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file with the user's token, for when HEDDLE_TOKEN is not set. Only its path is written.")
    @Nullable
    Path tokenFile;

    @Option(names = "--ca-file", paramLabel = "FILE", description = TlsFlags.CA_HELP)
    @Nullable
    Path caFile;

    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "The adapter. Default: the " + JAR + " that was built with this program.")
    @Nullable
    Path jar;

    @Override
    public int run(Terminal terminal) {
        Path target = folder.toAbsolutePath().normalize();
        if (target.toString().matches("(?s).*[:,\\s].*")) {
            throw new IllegalArgumentException(
                    target + " has a colon, comma or space, at which Hadoop splits its paths; choose another folder");
        }
        try {
            ConfFolder files = new ConfFolder(target, from);
            Map<String, String> yarn = yarnSettings(files);
            files.edit("yarn-site.xml", site -> {
                yarn.forEach(site::set);
                // Spark drops a request for a resource that its client's files do not declare.
                site.addToList(TYPES, GPU);
            });
            files.edit("resource-types.xml", site -> {
                if (site.has(TYPES)) {
                    site.addToList(TYPES, GPU);
                }
            });
            files.edit("mapred-site.xml", site -> {
                site.set("mapreduce.framework.name", "yarn");
                // With the wildcard, Hadoop loses every jar that is already on the file system of its staging folder.
                site.set("mapreduce.client.libjars.wildcard", "false");
                // What -libjars sets: the jar travels with each job, to the class path of its master.
                // A folder that was moved or copied still names the jar in the old one.
                site.replaceInList(
                        "tmpjars",
                        entry -> entry.endsWith("/" + JAR),
                        "file://" + target.resolve(JAR).toUri().getRawPath());
            });
            files.put(JAR, Files.readAllBytes(adapter()));
            files.put(SCRIPT, script(target).getBytes(UTF_8));
            files.write(update).forEach(name -> terminal.note("wrote " + target.resolve(name)));
        } catch (IOException e) {
            throw new CommandException("cannot write the settings in " + target + ": " + SafeFiles.describe(e));
        }
        terminal.note("next, run `. " + target.resolve(SCRIPT) + "`, and submit as to YARN");
        return ExitCodes.OK;
    }

    private Map<String, String> yarnSettings(ConfFolder files) throws IOException {
        Connection connection = server == null ? Connection.fromEnvironment() : Connection.to(server);
        URI first = connection.urls().get(0);
        boolean tls = first.getScheme().equals("https");
        // To a URI, a name with an underscore is no host.
        String authority = first.getRawAuthority();
        String address = authority.matches(".*:\\d+") ? authority : authority + (tls ? ":443" : ":80");
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("yarn.ipc.rpc.class", "dev.heddle.hadoop.HeddleRpc");
        settings.put("heddle.server", connection.toString());
        settings.put("yarn.resourcemanager.address", address);
        settings.put("yarn.resourcemanager.scheduler.address", address);
        settings.put(
                tls ? "yarn.resourcemanager.webapp.https.address" : "yarn.resourcemanager.webapp.address", address);
        // The adapter finds the leader itself, and clients would wait for services that are not there.
        settings.put("yarn.resourcemanager.ha.enabled", "false");
        settings.put("yarn.federation.enabled", "false");
        settings.put("yarn.timeline-service.enabled", "false");
        String caOfEnvironment = System.getenv().getOrDefault(Env.CA_FILE, "");
        Path authorities = caFile != null || caOfEnvironment.isBlank() ? caFile : Path.of(caOfEnvironment);
        if (authorities != null) {
            var unused = Trust.of(authorities); // A bad file is refused now, and not by the first job.
            settings.put("heddle.ca-file", authorities.toAbsolutePath().toString());
        }
        if (tokenFile != null) {
            if (files.mentions(TokenFile.read(tokenFile.toAbsolutePath().toString()))) {
                throw new IllegalArgumentException("the token of " + tokenFile + " would be in " + folder
                        + ", all of which Spark uploads with each job; keep it elsewhere");
            }
            settings.put("heddle.token-file", tokenFile.toAbsolutePath().toString());
        }
        return settings;
    }

    private Path adapter() {
        if (jar != null && !Files.isRegularFile(jar)) {
            throw new IllegalArgumentException("--jar is " + jar + ", which is not a file");
        }
        Path running = Path.of(System.getProperty("java.class.path").split(File.pathSeparator)[0]);
        String home = System.getProperty("heddle.home", "");
        return jar != null
                ? jar
                : Stream.of(running.resolveSibling(JAR), Path.of(home, "target", JAR), Path.of(home, "lib", JAR))
                        .filter(Files::isRegularFile)
                        .findFirst()
                        .orElseThrow(() -> new CommandException(
                                "there is no " + JAR + " beside " + running + "; name it with --jar"));
    }

    private static String script(Path folder) {
        return """
                # Source this file, and Spark, MapReduce and the yarn command use Heddle.
                export HADOOP_CONF_DIR=%1$s
                export YARN_CONF_DIR="$HADOOP_CONF_DIR"
                export HADOOP_CLASSPATH="$HADOOP_CONF_DIR/%2$s${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}"
                # Spark uploads this folder with each job. The second entry is where its master then finds the jar.
                export SPARK_DIST_CLASSPATH="$HADOOP_CONF_DIR/%2$s:__spark_conf__/__hadoop_conf__/%2$s${SPARK_DIST_CLASSPATH:+:$SPARK_DIST_CLASSPATH}"
                """.formatted(ShellQuoting.quote(folder), JAR);
    }
}
