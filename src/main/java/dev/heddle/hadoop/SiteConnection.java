package dev.heddle.hadoop;

import dev.heddle.api.Env;
import dev.heddle.api.Identity;
import dev.heddle.client.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * How this process reaches the cluster. In a container, the agent's variables say so: the configuration there is a copy
 * of the submitter's, whose paths and addresses may mean nothing on the node.
 */
final class SiteConnection {
    /** The servers' URLs, separated by commas. */
    static final String SERVERS = "heddle.server";

    static final String CA_FILE = "heddle.ca-file";
    /** There is no setting for the token itself, since frameworks upload their configuration. */
    static final String TOKEN_FILE = "heddle.token-file";

    private static final Duration FIRST_CONTACT = Duration.ofMinutes(1);
    private static final List<String> UPLOADED_FOLDERS = List.of("HADOOP_CONF_DIR", "YARN_CONF_DIR");

    private final Configuration conf;
    private final Map<String, String> env;

    SiteConnection(Configuration conf) {
        this(conf, System.getenv());
    }

    SiteConnection(Configuration conf, Map<String, String> env) {
        this.conf = conf;
        this.env = env;
    }

    /** To the servers, without credentials. It waits for them as long as YARN's client would for its own. */
    Connection servers(InetSocketAddress address) {
        long waitMs = conf.getLong(
                YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS,
                YarnConfiguration.DEFAULT_RESOURCEMANAGER_CONNECT_MAX_WAIT_MS);
        return to(urls(address)).withRetryFor(Duration.ofMillis(waitMs < 0 ? Long.MAX_VALUE : waitMs));
    }

    /** To any listener of the cluster, such as an agent, without credentials. */
    Connection to(String urls) {
        String caFile = inContainer() ? variable(Env.CA_FILE) : setting(CA_FILE);
        if (caFile != null && !Files.isReadable(Path.of(caFile))) {
            throw new IllegalArgumentException("cannot read " + caFile + ", which " + CA_FILE + " names");
        }
        return Connection.to(urls).withCaFile(caFile == null ? null : Path.of(caFile));
    }

    /** To the servers, with the user's token, or else with the name and groups that Hadoop has for the user. A gateway calls under its own, and names the user. */
    Connection asUser(InetSocketAddress address) {
        UserGroupInformation user = HadoopTokens.currentUser();
        Connection servers = servers(address);
        String token = token();
        // A master's token speaks for its application, and for no user.
        UserGroupInformation gateway =
                token != null && token.equals(variable(Env.ATTEMPT_TOKEN)) ? null : user.getRealUser();
        Connection connection = servers.withToken(token)
                .withUser((gateway == null ? user : gateway).getShortUserName())
                .withDoAs(gateway == null ? null : user.getShortUserName())
                .withGroups(
                        Stream.of(user.getGroupNames()).filter(Identity::isName).toList());
        // Fail early on a mistyped address, not after 15 minutes. In a container, the address is known to be right.
        return inContainer() ? connection : connection.withFirstContactWithin(FIRST_CONTACT);
    }

    @Nullable
    String variable(String name) {
        String value = env.getOrDefault(name, "");
        return value.isBlank() ? null : value;
    }

    private String urls(InetSocketAddress address) {
        String ofEnvironment = variable(Env.SERVER);
        if (inContainer() && ofEnvironment != null) {
            return ofEnvironment;
        }
        String configured = setting(SERVERS);
        if (configured != null) {
            return configured;
        }
        // YARN's default address is 0.0.0.0, which names no server.
        if (address.getAddress() != null && address.getAddress().isAnyLocalAddress()) {
            return Objects.requireNonNullElse(ofEnvironment, Connection.DEFAULT_URL);
        }
        String host = address.getHostString();
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    private @Nullable String token() {
        String token = variable(Env.TOKEN);
        if (token != null) {
            return token;
        }
        if (inContainer()) {
            return variable(Env.ATTEMPT_TOKEN);
        }
        String file = setting(TOKEN_FILE);
        return file == null ? null : readToken(Path.of(file));
    }

    private String readToken(Path file) {
        try {
            checkIsNotUploaded(file);
            String token = Files.readString(file).replace("\uFEFF", "").strip().split("\\s+")[0];
            if (!token.matches("[\\w.~+/=-]+")) {
                throw new IllegalArgumentException(
                        file + " has no token; write what `heddle token create` prints into it");
            }
            return token;
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + file + ", which " + TOKEN_FILE + " names: " + e, e);
        }
    }

    private void checkIsNotUploaded(Path file) throws IOException {
        for (String name : UPLOADED_FOLDERS) {
            String folder = variable(name);
            if (folder != null && Files.isDirectory(Path.of(folder)) && holds(Path.of(folder), file)) {
                throw new IllegalArgumentException(TOKEN_FILE + " is " + file + ", in " + name
                        + ", all of which Spark uploads with each job; move the token elsewhere");
            }
        }
    }

    /** Also through a link, in either direction. */
    private static boolean holds(Path folder, Path file) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.filter(Files::isReadable).toList()) {
                if (Files.isSameFile(entry, file)) {
                    return true;
                }
            }
            return false;
        }
    }

    private boolean inContainer() {
        return variable(Env.CONTAINER_ID) != null;
    }

    private @Nullable String setting(String name) {
        String value = conf.getTrimmed(name, "");
        return value.isEmpty() ? null : value;
    }
}
