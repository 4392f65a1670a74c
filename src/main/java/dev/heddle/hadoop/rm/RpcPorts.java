package dev.heddle.hadoop.rm;

import dev.heddle.api.AppId;
import dev.heddle.hadoop.clients.ClientCalls;
import dev.heddle.hadoop.clients.ClientProtocol;
import dev.heddle.hadoop.kerberos.KeytabLogin;
import dev.heddle.hadoop.records.AmrmTokens;
import dev.heddle.hadoop.records.ProtocolProxy;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.rm.admin.AdminCalls;
import dev.heddle.hadoop.rm.admin.AdminProtocol;
import dev.heddle.hadoop.rm.admin.HaProtocol;
import dev.heddle.hadoop.rm.admin.SiteAccess;
import dev.heddle.hadoop.rm.delegation.DelegationSecrets;
import dev.heddle.hadoop.rm.delegation.LocalDelegationCalls;
import dev.heddle.hadoop.rm.nodes.ConnectedNodes;
import dev.heddle.hadoop.rm.renewal.NodeCredentials;
import dev.heddle.hadoop.rm.renewal.SiteRenewal;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.hadoop.tokens.MasterCredentials;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.server.auth.HadoopTokenIssuer;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.ServedPorts;
import dev.heddle.site.ManagerAddresses.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves the ResourceManager's protocols at the site's addresses, while this server leads. A standby has only its
 * admin port open, which makes Hadoop's clients try the next {@code rm-id}.
 */
public final class RpcPorts implements ServedPorts {
    private static final Logger LOG = LoggerFactory.getLogger(RpcPorts.class);
    private static final long FOLLOW_MS = 100;
    private static final long SWEEP_MS = 30_000;

    private final RpcBackend server;
    private final YarnConfiguration conf;
    private final ConnectedMasters masters;
    private final ConnectedNodes nodes;
    private final KeytabLogin login;
    private final SiteAccess access;
    private final CallerIdentities identities;
    private final CurrentCaller user;
    private final LocalDelegationCalls delegations;
    private final RpcPort admin;
    private final List<RpcPort> ports = new ArrayList<>();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "heddle-rpc-ports"));

    // Guarded by this.
    private boolean open;
    private boolean failing;

    public RpcPorts(RpcBackend server) throws IOException {
        this.server = server;
        conf = HadoopSetup.readSettings();
        login = HadoopSetup.logIn(server, conf);
        access = new SiteAccess(server.site().folder(), server.users(), conf);
        DelegationSecrets secrets = new DelegationSecrets(server.engine());
        server.users().useHadoop(new WebSecurity(secrets));
        identities = new CallerIdentities(server.guard(), server.users().proven(), secrets);
        user = new CurrentCaller(identities::user);
        delegations = new LocalDelegationCalls(server, user, secrets, conf);
        ClusterKeys keys = new ClusterKeys();
        NodeCredentials credentials = new NodeCredentials();
        SiteRenewal.start(server.engine(), conf, credentials);
        nodes = new ConnectedNodes(
                server, keys, credentials, conf, host -> new CurrentCaller(call -> identities.node(call, host)));
        masters = new ConnectedMasters(server, keys, nodes);
        addClients(keys);
        addMasters(keys);
        ports.add(port(Endpoint.NODES, conf, serving(ResourceTracker.class, nodes)));
        admin = adminPort();
        // Hadoop's record factory keeps the class loader of the thread that first uses it, which must not be the
        // dispatcher.
        var unused = AmrmTokens.of(new AppId(1, 1).attempt(1), "");
        server.engine().inEachTerm(manager -> {
            ClusterIdentity identity = manager.keys().identity();
            keys.use(identity);
            secrets.use(manager);
            manager.masters()
                    .launchWith((launch, attempt) ->
                            MasterCredentials.addTo(launch, attempt, identity.attemptToken(attempt)));
        });
        if (server.engine().serving()) {
            // A store that cannot be used fails the start of a server that leads at once.
            LabelStore.importOnce(server.engine(), conf);
        }
        admin.open();
        LOG.info("Serving Hadoop RPC at {}", admin);
        follow();
        var unusedFollowing = thread.scheduleWithFixedDelay(this::follow, FOLLOW_MS, FOLLOW_MS, TimeUnit.MILLISECONDS);
        var unusedSweeping = thread.scheduleWithFixedDelay(masters::sweep, SWEEP_MS, SWEEP_MS, TimeUnit.MILLISECONDS);
        var unusedForgetting = thread.scheduleWithFixedDelay(nodes::sweep, SWEEP_MS, SWEEP_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public HadoopTokenIssuer tokenIssuer() {
        return delegations;
    }

    @Override
    public synchronized void close() {
        thread.shutdown();
        admin.close();
        ports.forEach(RpcPort::close);
        nodes.stop();
        login.close();
    }

    private void addClients(ClusterKeys keys) throws IOException {
        InetSocketAddress named = server.addresses().address(Endpoint.CLIENTS);
        InetSocketAddress resolved = new InetSocketAddress(named.getHostString(), named.getPort());
        URI webUrl = server.webUrl().apply(NetUtils.getConnectAddress(resolved).getHostString());
        ClientCalls calls = new LocalClientCalls(server, user, keys, webUrl, nodes.callsOf(user), delegations);
        ApplicationClientProtocol protocol =
                ClientProtocol.open(calls, conf, YarnExceptions.retriedIfBusy(YarnExceptions::forClient));
        ports.add(
                port(Endpoint.CLIENTS, conf, serving(ApplicationClientProtocol.class, protocol, identities.secrets())));
    }

    private void addMasters(ClusterKeys keys) throws IOException {
        Configuration tokensOnly = new Configuration(conf);
        tokensOnly.set(CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHENTICATION, "token");
        ApplicationMasterProtocol protocol = new ProtocolProxy(
                        masters, YarnExceptions.retriedIfBusy(YarnExceptions::forMaster))
                .as(ApplicationMasterProtocol.class);
        ports.add(port(
                Endpoint.MASTERS,
                tokensOnly,
                serving(ApplicationMasterProtocol.class, protocol, new AmrmSecrets(keys))));
    }

    private RpcPort adminPort() throws IOException {
        AdminCalls calls = new AdminCalls(server, user, access);
        RpcPort.Binder administration = serving(ResourceManagerAdministrationProtocol.class, new AdminProtocol(calls));
        return port(Endpoint.ADMIN, conf, (address, portConf, handlers) -> {
            Server bound = administration.bind(address, portConf, handlers);
            HaProtocol.addTo((RPC.Server) bound, portConf, calls);
            return bound;
        });
    }

    private RpcPort port(Endpoint endpoint, Configuration portConf, RpcPort.Binder binder) throws IOException {
        return new RpcPort(server, identities, access.policy(), endpoint, portConf, binder);
    }

    /** For callers without a token. */
    private static <P> RpcPort.Binder serving(Class<P> protocol, Object target) {
        return serving(
                protocol,
                new ProtocolProxy(target, YarnExceptions.retriedIfBusy(YarnExceptions::forClient)).as(protocol),
                null);
    }

    /** {@code secrets} checks the tokens that the port takes; null if it takes none. */
    private static <P> RpcPort.Binder serving(Class<P> protocol, P calls, @Nullable SecretManager<?> secrets) {
        return (address, portConf, handlers) ->
                new HadoopYarnProtoRPC().getServer(protocol, calls, address, portConf, secrets, handlers);
    }

    /** The ports stay open while the leader recovers from a failure, and tell callers to try again. */
    private synchronized void follow() {
        if (thread.isShutdown()) {
            return;
        }
        if (!server.leadership().leads()) {
            ports.forEach(RpcPort::close);
            masters.forgetAll();
            nodes.forgetAll();
            open = false;
        } else if (!open && server.engine().serving()) {
            refreshAccess();
            openAll();
        }
    }

    private void refreshAccess() {
        try {
            if (!failing && server.addresses().rmId() != null) {
                access.refreshAll();
            }
        } catch (RuntimeException e) {
            LOG.warn("Cannot read the site's files again, so its earlier users' settings hold: {}", e.getMessage());
        }
    }

    private void openAll() {
        try {
            LabelStore.importOnce(server.engine(), conf);
            ports.forEach(RpcPort::open);
            ports.forEach(port -> LOG.info("Serving Hadoop RPC at {}", port));
            open = true;
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.error("Cannot serve Hadoop RPC, and will keep trying", e);
            }
            failing = true;
        }
    }
}
