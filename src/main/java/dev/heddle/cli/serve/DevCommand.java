package dev.heddle.cli.serve;

import dev.heddle.agent.Agent;
import dev.heddle.agent.AgentOptions;
import dev.heddle.agent.NodeCapacity;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.AppId;
import dev.heddle.api.Durations;
import dev.heddle.api.Env;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.cli.command.TokenFile;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.Connection;
import dev.heddle.server.HeddleServer;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.auth.AdminTokenFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

@CommandLine.Command(
        description = {
            "Run a whole cluster on this machine: a server and one agent.",
            "It offers the machine's memory and cores, but at least 8Gi and 8 vcores, unless told otherwise. Any"
                    + " --a.b=value sets that Spring property."
        })
public final class DevCommand extends ServingCommand {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Resources LEAST = Resources.of(8 * 1024, 8);
    private static final Duration REGISTRATION = Duration.ofSeconds(60);

    @Option(names = "--demo", description = "Run a word count in three stages first.")
    boolean demo;

    @Unmatched
    List<String> properties = new ArrayList<>();

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where state and logs are kept. Default: .heddle/dev.")
    Path dataDir = Path.of(".heddle", "dev");

    @Mixin
    NodeFlags node = new NodeFlags();

    @Override
    public int run(Terminal terminal) {
        Resources size = node.resources
                .spec()
                .over(NodeCapacity.ofThisMachine().max(LEAST).with(Resources.GPU, node.gpus.size()));
        AgentOptions.Builder agentOptions = node.options().with(agent -> agent.resources = ResourceSpec.of(size));
        ServerOptions options = serverOptions(LOOPBACK, dataDir.resolve("server"), properties);
        terminal.note("starting a server and an agent, with their data in " + dataDir);
        makeDataDir();
        HeddleServer server = HeddleServer.start(options);
        Agent agent = startAgent(server, agentOptions);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(agent, server), "stop-dev"));
        if (!agent.awaitRegistered(REGISTRATION)) {
            throw new CommandException(
                    "the agent did not register within " + Durations.format(REGISTRATION) + "; see its log above");
        }
        terminal.print("Heddle is serving at " + server.url() + " with one node of " + size);
        AppId example = demo ? new Demo(asAdmin(server.url()), terminal).run(dataDir.resolve("demo")) : null;
        terminal.print(nextSteps(server.url(), example));
        server.awaitStop();
        return ExitCodes.OK;
    }

    /** The server would create it under the umask, which may lock other users' containers out of it. */
    private void makeDataDir() {
        try {
            AgentDataDir.makePassable(dataDir);
        } catch (IOException e) {
            throw new CommandException("cannot use the data directory " + dataDir + ": " + SafeFiles.describe(e));
        }
    }

    private Connection asAdmin(URI url) {
        return Connection.to(List.of(url))
                .withToken(auth ? TokenFile.read(adminToken().toString()) : null);
    }

    private Path adminToken() {
        return dataDir.resolve("server").resolve(AdminTokenFile.NAME).toAbsolutePath();
    }

    private Agent startAgent(HeddleServer server, AgentOptions.Builder options) {
        try {
            options.servers = List.of(server.url());
            options.bind = LOOPBACK;
            options.port = 0;
            options.insecure = admission.insecure;
            options.allowedAccounts = admission.accounts;
            String token = server.newNodeToken();
            options.token = token == null ? null : () -> token;
            options.dataDir = dataDir.resolve("agent");
            return Agent.start(options.build());
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** The agent goes first, so that the server records how its containers ended. */
    private static void stop(Agent agent, HeddleServer server) {
        try (server) {
            agent.shutdown();
        }
    }

    private String nextSteps(URI url, @Nullable AppId example) {
        String heddle = "  " + Terminal.launcher();
        List<String> lines = new ArrayList<>(List.of("", "Try these in another terminal:"));
        if (!url.toString().equals(Connection.DEFAULT_URL)) {
            lines.add("  export " + Env.SERVER + "=" + url);
        }
        if (auth) {
            lines.add("  export " + Env.TOKEN + "=$(cat " + ShellQuoting.quote(adminToken()) + ")");
        }
        lines.add(heddle + " run -n 20 -- 'echo hello from task $HEDDLE_TASK_INDEX'");
        lines.add(heddle + " apps");
        lines.add(heddle + (example == null ? " nodes" : " status " + example.number() + " --containers"));
        lines.add("");
        lines.add("The console is at " + url
                + "/, and the HTTP API at /swagger-ui.html there. Ctrl-C stops the cluster.");
        return String.join("\n", lines);
    }
}
