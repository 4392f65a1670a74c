package dev.heddle.cli.command;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Env;
import dev.heddle.api.Identity;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.LoopbackConnections;
import dev.heddle.tls.Trust;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command that talks to a server. */
public abstract class ClientCommand extends Subcommand {
    private static final Duration FIRST_CONTACT = Duration.ofMillis(300);
    private static final Pattern APP_ID = Pattern.compile("\\d{1,9}|application_\\d+_\\d+");

    public static final String ID_HELP = "The application's id, or just its number.";

    @Option(
            names = "--server",
            paramLabel = "URL[,URL]",
            order = 99,
            description = "The server. Default: HEDDLE_SERVER, or " + Connection.DEFAULT_URL + ".")
    @Nullable
    String server;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            order = 100,
            description = "A file with the token to send. Default: the token in HEDDLE_TOKEN.")
    @Nullable
    String tokenFile;

    @Option(names = "--ca-file", paramLabel = "FILE", order = 101, description = TlsFlags.CA_HELP)
    @Nullable
    Path caFile;

    /** The parent command, which receives the {@code --server} in {@code queues --server URL show}. */
    @ParentCommand
    @Nullable
    Object parent;

    @Spec
    CommandSpec self = CommandSpec.create();

    private @Nullable Connection connection;
    private @Nullable String tokenInFile;

    @Override
    public final int run(Terminal terminal) {
        followKerberosTools();
        String urls = server == null && parent instanceof ClientCommand outer ? outer.server : server;
        Connection connection = urls == null
                ? Connection.fromEnvironment()
                : Connection.to(urls).withToken(System.getenv(Env.TOKEN));
        String file = tokenFile == null && parent instanceof ClientCommand outer ? outer.tokenFile : tokenFile;
        if (file != null) {
            tokenInFile = TokenFile.read(file);
            connection = connection.withToken(tokenInFile);
        }
        Trust trust = Trust.of(caFile == null && parent instanceof ClientCommand outer ? outer.caFile : caFile);
        connection = LoopbackConnections.guardingToken(connection, trust, knownServers());
        connection = JsonOption.recordingReplies(self, connection);
        this.connection = connection.withUser(user()).withGroups(groups()).withFirstContactWithin(FIRST_CONTACT);
        return run(terminal, new HeddleClient(this.connection));
    }

    public abstract int run(Terminal terminal, HeddleClient client);

    /** The client's connection, for a command that needs another client with other retries or timeouts. */
    protected final Connection connection() {
        return Objects.requireNonNull(connection);
    }

    /** The caller's tokens, which must not travel with a job. */
    public final List<String> tokens() {
        return Stream.of(tokenInFile, System.getenv(Env.TOKEN), System.getenv(Env.ATTEMPT_TOKEN))
                .filter(token -> token != null && !token.isBlank())
                .map(String::strip)
                .toList();
    }

    protected static boolean isId(String word) {
        return APP_ID.matcher(word).matches();
    }

    public static Application find(HeddleClient client, String id) {
        if (!isId(id)) {
            throw new IllegalArgumentException(
                    '"' + id + "\" is not an application's id or number; " + Terminal.hint("apps") + " lists them");
        }
        return client.app(id);
    }

    /** Looks them all up first, so that a command with one wrong id does nothing. Each is returned once. */
    public static List<Application> findAll(HeddleClient client, List<String> ids) {
        Map<AppId, Application> found = new LinkedHashMap<>();
        ids.stream().map(id -> find(client, id)).forEach(app -> found.putIfAbsent(app.id(), app));
        return List.copyOf(found.values());
    }

    /** Java does not read the variable by which {@code kinit} finds its settings. */
    private static void followKerberosTools() {
        String settings = System.getenv().getOrDefault("KRB5_CONFIG", "").split(":", 2)[0];
        if (!settings.isEmpty()) {
            System.getProperties().putIfAbsent("java.security.krb5.conf", settings);
        }
    }

    private static Path knownServers() {
        return Path.of(UserFolders.state(System.getenv()), "known-servers");
    }

    private static List<String> groups() {
        String groups = System.getenv().getOrDefault(Env.GROUPS, "");
        return groups.isBlank() ? List.of() : List.of(groups.split(","));
    }

    /** Null for an account without a name, which Java calls "?". The server then uses its own user. */
    private static @Nullable String user() {
        String chosen = System.getenv(Env.USER);
        if (chosen != null && !chosen.isBlank()) {
            return chosen;
        }
        String account = System.getProperty("user.name", "");
        return Identity.isName(account) && !account.equals("?") ? account : null;
    }
}
