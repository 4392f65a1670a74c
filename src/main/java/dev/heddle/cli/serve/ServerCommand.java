package dev.heddle.cli.serve;

import dev.heddle.cli.command.TlsFlags;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.server.HeddleServer;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.StartupSite;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

@CommandLine.Command(
        description = {"Run the server, which schedules the cluster.", "Any --a.b=value sets that Spring property."})
public final class ServerCommand extends ServingCommand {
    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Unmatched
    List<String> properties = new ArrayList<>();

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Where state is kept. Default: .heddle/server.")
    Path dataDir = ServerOptions.DEFAULT_DATA_DIR;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on. Default: 127.0.0.1.")
    String bind = "127.0.0.1";

    @Option(
            names = "--advertise-url",
            paramLabel = "URL",
            description = "Where standbys send clients while this server leads. Default: the --bind address or, for"
                    + " 0.0.0.0, the machine's name, with --port.")
    @Nullable
    String advertiseUrl;

    @Option(
            names = "--yarn-conf",
            paramLabel = "DIR",
            description =
                    "Take the place of YARN's ResourceManager, with the settings in Hadoop's configuration folder,"
                            + " such as /etc/hadoop/conf.")
    @Nullable
    Path yarnConf;

    @Mixin
    TlsFlags tls = new TlsFlags();

    @Override
    public int run(Terminal terminal) {
        if (advertiseUrl != null) {
            properties.add("--heddle.advertise-url=" + advertiseUrl);
        }
        if (yarnConf != null) {
            properties.add("--heddle.yarn-conf=" + yarnConf.toAbsolutePath());
        }
        StartupSite.read(properties, queues).ifPresent(site -> {
            listenByDefaultAt(site.webAddress());
            // A web port that believed names would be a way around Kerberos.
            auth |= site.isKerberized() && !admission.insecure;
        });
        HeddleServer server = HeddleServer.start(serverOptions(bind, dataDir, tls.addedTo(properties)));
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "stop-server"));
        terminal.print("Heddle is serving at " + server.url());
        server.awaitStop();
        return ExitCodes.OK;
    }

    private void listenByDefaultAt(InetSocketAddress address) {
        CommandLine.ParseResult given =
                Objects.requireNonNull(spec).commandLine().getParseResult();
        if (!given.hasMatchedOption("--bind")) {
            bind = address.getHostString();
        }
        if (!given.hasMatchedOption("--port")) {
            port = address.getPort();
        }
    }
}
