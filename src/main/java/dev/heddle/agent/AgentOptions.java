package dev.heddle.agent;

import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.health.HealthOptions;
import dev.heddle.agent.image.RuntimeChoice;
import dev.heddle.agent.limit.LimitOptions;
import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.agent.logs.LogOptions;
import dev.heddle.api.Capabilities;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.ResourceSpec;
import dev.heddle.tls.TlsFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How an agent is started.
 *
 * @param servers the servers' URLs; the agent talks to whichever answers
 * @param bind the address to listen on
 * @param host the name by which servers and masters reach this node; by default derived from {@code bind}
 * @param port 0 for a free one, which is remembered in {@code dataDir} so that the node keeps its id
 * @param resources what the node offers; memory and cores that are left out are the machine's
 * @param gpus the device ids that containers are given
 * @param yarnEnv variables for launches of the yarn dialect, on top of Hadoop's in the agent's environment
 * @param tls with a certificate, the agent serves https
 * @param insecure without a {@code token}, trusts everyone, and allows an address other than loopback
 * @param allowedAccounts the accounts that it trusts without a {@code token}, besides its own and root
 * @param token gives the node's current credential, for a server with authentication on
 * @param tokenFile where that is read from
 * @param yarn null unless the agent takes a NodeManager's place
 */
public record AgentOptions(
        List<URI> servers,
        String bind,
        @Nullable String host,
        int port,
        Path dataDir,
        ResourceSpec resources,
        List<String> gpus,
        String rack,
        Map<String, String> labels,
        Map<String, String> yarnEnv,
        LocalizerOptions files,
        Isolation isolation,
        RuntimeChoice imageRuntime,
        LimitOptions limits,
        HealthOptions health,
        ServiceOptions services,
        LogOptions logs,
        TlsFiles tls,
        boolean insecure,
        List<String> allowedAccounts,
        @Nullable Supplier<String> token,
        @Nullable Path tokenFile,
        @Nullable YarnNodeOptions yarn) {
    public static final int DEFAULT_PORT = 8042;

    public AgentOptions {
        servers = List.copyOf(servers);
        allowedAccounts = List.copyOf(allowedAccounts);
        gpus = List.copyOf(gpus);
        labels = Map.copyOf(labels);
        Capabilities.refuseAmong(labels);
        yarnEnv = Map.copyOf(yarnEnv);
    }

    /** Whether the cluster checks who its callers are, by tokens or by Kerberos. */
    boolean authenticated() {
        return token != null || keytabs() != null;
    }

    YarnNodeOptions.@Nullable Keytabs keytabs() {
        return yarn == null ? null : yarn.keytabs();
    }

    /** The files that containers must not read. Without a key file, the TLS key is in the certificate's file. */
    List<Path> secretFiles() {
        YarnNodeOptions.Keytabs keytabs = keytabs();
        return Stream.of(
                        tokenFile,
                        tls.key() != null ? tls.key() : tls.cert(),
                        keytabs == null ? null : keytabs.node(),
                        keytabs == null ? null : keytabs.web())
                .filter(Objects::nonNull)
                .toList();
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "AgentOptions[" + bind + ":" + port + ", " + dataDir + "]";
    }

    /** Starts from the defaults of an agent on the same machine as its server. */
    public static final class Builder {
        public List<URI> servers = List.of(URI.create("http://127.0.0.1:8088"));
        public String bind = "127.0.0.1";
        public @Nullable String host;
        public int port = DEFAULT_PORT;
        public Path dataDir = Path.of(System.getProperty("user.home"), ".heddle", "agent");
        public ResourceSpec resources = new ResourceSpec(Map.of());
        public List<String> gpus = List.of();
        public String rack = NodeRegistration.DEFAULT_RACK;
        public Map<String, String> labels = Map.of();
        public Map<String, String> yarnEnv = Map.of();
        public LocalizerOptions files = LocalizerOptions.DEFAULT;
        public Isolation isolation = Isolation.DEFAULT;
        public RuntimeChoice imageRuntime = RuntimeChoice.AUTO;
        public LimitOptions limits = LimitOptions.DEFAULT;
        public HealthOptions health = HealthOptions.DEFAULT;
        public ServiceOptions services = ServiceOptions.NONE;
        public LogOptions logs = LogOptions.DEFAULT;
        public TlsFiles tls = TlsFiles.NONE;
        public boolean insecure;
        public List<String> allowedAccounts = List.of();
        public @Nullable Supplier<String> token;
        public @Nullable Path tokenFile;
        public @Nullable YarnNodeOptions yarn;

        public Builder with(Consumer<Builder> change) {
            change.accept(this);
            return this;
        }

        public AgentOptions build() {
            return new AgentOptions(
                    servers,
                    bind,
                    host,
                    port,
                    dataDir,
                    resources,
                    gpus,
                    rack,
                    labels,
                    yarnEnv,
                    files,
                    isolation,
                    imageRuntime,
                    limits,
                    health,
                    services,
                    logs,
                    tls,
                    insecure,
                    allowedAccounts,
                    token,
                    tokenFile,
                    yarn);
        }
    }
}
