package dev.heddle.agent;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.AgentFiles;
import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.aggregation.AggregationOptions;
import dev.heddle.agent.aggregation.LogAggregator;
import dev.heddle.agent.auxiliary.AuxiliaryServices;
import dev.heddle.agent.auxiliary.SiteServiceOptions;
import dev.heddle.agent.cgroup.PodCgroup;
import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.container.ContainerSteps;
import dev.heddle.agent.container.NodeDescription;
import dev.heddle.agent.container.SharedUploads;
import dev.heddle.agent.container.TmpLinks;
import dev.heddle.agent.container.YarnLocalDirs;
import dev.heddle.agent.deletion.DeletionService;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.ContainerExecutor;
import dev.heddle.agent.exec.ExecutorFactory;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.http.AgentLogRoutes;
import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.ContainerRoutes;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.SpnegoLogin;
import dev.heddle.agent.http.TokenVerifier;
import dev.heddle.agent.image.ImageLauncher;
import dev.heddle.agent.inspect.ContainerCounters;
import dev.heddle.agent.inspect.LiveContainers;
import dev.heddle.agent.inspect.NodeStatusCollector;
import dev.heddle.agent.inspect.StatusRoutes;
import dev.heddle.agent.limit.DiskMonitor;
import dev.heddle.agent.limit.FetchLimiter;
import dev.heddle.agent.localize.Localizer;
import dev.heddle.agent.localize.SiteSource;
import dev.heddle.agent.logs.FailureExcerpt;
import dev.heddle.agent.logs.FinishedLogs;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogCapper;
import dev.heddle.agent.logs.LogHandler;
import dev.heddle.agent.logs.LogLeases;
import dev.heddle.agent.logs.RunningLogCopier;
import dev.heddle.agent.masters.ContainerCalls;
import dev.heddle.agent.masters.MasterAccess;
import dev.heddle.agent.monitor.ContainersMonitor;
import dev.heddle.agent.monitor.PodMemoryGuard;
import dev.heddle.agent.outputs.OutputUploader;
import dev.heddle.agent.outputs.UnsentOutputs;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.posix.PseudoTerminal;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.SharedSegment;
import dev.heddle.agent.standby.Standby;
import dev.heddle.agent.status.HeartbeatBuilder;
import dev.heddle.agent.status.KeyRing;
import dev.heddle.agent.status.LatestAttempts;
import dev.heddle.agent.status.LatestCredentials;
import dev.heddle.agent.status.StatusUpdater;
import dev.heddle.agent.stream.AgentStreamRoutes;
import dev.heddle.agent.stream.HealthChecks;
import dev.heddle.agent.stream.NamedPorts;
import dev.heddle.agent.stream.RunningContainers;
import dev.heddle.agent.yarnrest.ContainerLogPages;
import dev.heddle.agent.yarnrest.LogAccess;
import dev.heddle.agent.yarnrest.NodeManagerLogRoutes;
import dev.heddle.agent.yarnrest.NodeManagerRoutes;
import dev.heddle.api.Capabilities;
import dev.heddle.api.ExitReason;
import dev.heddle.api.LogBatch;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.Resources;
import dev.heddle.client.Connection;
import dev.heddle.client.LoopbackConnections;
import dev.heddle.client.NodeClient;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.tls.OwnCertificate;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node agent. This class creates the agent's components, connects them, and closes them. */
public final class Agent implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    private static final Duration SERVER_TIMEOUT = Duration.ofSeconds(10);

    private final CloseStack closeables;
    private final NodeId id;
    private final AgentServer server;
    private final CloseStack rpcPort = new CloseStack();
    private final Localizer localizer;
    private final ContainerService containers;
    private final StatusUpdater updater;
    private final @Nullable LogAggregator aggregator;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    private Agent(AgentOptions options, CloseStack closeables) throws IOException {
        this.closeables = closeables;
        InetAddress address = AgentAddresses.toBind(options);
        TrustedAccounts trusted = AgentAddresses.trustedAccounts(options);
        Isolation isolation = options.isolation();
        SSLContext tls =
                options.tls().loadCertificate().map(OwnCertificate::context).orElse(null);
        Trust trust = options.tls().loadTrust();
        AgentDataDir dataDir = closeables.add(lock(options.dataDir()));
        dataDir.useLocalDirs(options.files().localDirs());
        YarnNodeOptions yarn = options.yarn();
        dataDir.useLogDir(yarn == null ? null : yarn.logDir());
        AgentFiles ownFiles = closeables.add(new AgentFiles(dataDir, options.secretFiles()));
        RunAs runAs = RunAs.of(
                isolation, options.authenticated(), yarn == null ? null : yarn.conf(), ownFiles, options.servers());
        server = closeables.add(new AgentServer(tls));
        AgentAddresses.listen(server, address, options.port(), dataDir);
        server.admitOnly(trusted);

        HadoopSide hadoop = yarn == null ? null : new HadoopSide(options, yarn, dataDir);
        InetSocketAddress forMasters =
                hadoop == null ? new InetSocketAddress(address, server.port()) : hadoop.rpcAddress();
        id = new NodeId(AgentAddresses.advertisedHost(options, address), forMasters.getPort());
        YarnNodeOptions.Keytabs keytabs = options.keytabs();
        NodeKerberos kerberos = hadoop == null || keytabs == null ? null : closeables.add(hadoop.logIn(id.host()));
        if (keytabs != null && keytabs.web() != null) {
            server.require(new SpnegoLogin(keytabs.web()));
        }
        String url = server.scheme() + "://" + id.host() + ":" + server.port();
        Resources size = NodeCapacity.size(options);
        PublishedCa authorities =
                closeables.add(new PublishedCa(trust, dataDir.root().resolve("trusted-ca.pem")));
        List<String> gpus = NodeCapacity.gpus(options, size);
        ImageLauncher images = new ImageLauncher(options.imageRuntime(), dataDir, runAs, isolation.env());
        Map<String, String> labels = Capabilities.withAgentV2(images.withCapabilities(options.labels()));
        NodeRegistration identity = new NodeRegistration(
                id,
                url,
                options.rack(),
                size,
                hadoop == null ? labels : Capabilities.with(labels, Capabilities.RPC),
                dataDir.instanceId(),
                null,
                List.of(),
                List.of(),
                gpus);
        Connection servers = connect(options, trust, trusted, kerberos, dataDir);
        NodeClient client =
                new NodeClient(servers.withNodeSecret(dataDir.instanceId()).withTimeout(SERVER_TIMEOUT));
        KeyRing keys = KeyRing.load(dataDir.stateFile("keys"), InstantSource.system());
        LatestAttempts attempts = new LatestAttempts(dataDir.stateFile("attempts"));

        Libc.load(dataDir.wrappers());
        PseudoTerminal.stopIgnoringSignals();
        Standby standby = closeables.add(new Standby(dataDir, options.logs().maxBytes()));
        LocalLogs logs = new LocalLogs(dataDir);
        LogHandler.Context logContext = new LogHandler.Context(id, logs, options.logs());
        LogHandler logHandler = closeables.add(FinishedLogs.handler(logContext, client));
        LatestCredentials systemTokens = new LatestCredentials();
        AggregationOptions aggregation = yarn == null ? null : yarn.aggregation();
        aggregator = hadoop == null || aggregation == null
                ? null
                : closeables.add(new LogAggregator(
                        hadoop.aggregatedFiles(id),
                        dataDir,
                        logs,
                        aggregation,
                        systemTokens,
                        news -> client.sendLogs(id, new LogBatch(List.of(), news))));
        LogLeases leases =
                new LogLeases(dataDir, options.logs().maxBytes(), Duration.ZERO, SteadyClock.steadyClock()::millis);
        DeletionService deletion = closeables.add(new DeletionService(
                options.logs().deleteDelay(), dataDir.stateFile("deletions"), InstantSource.system()));
        ContainerExecutor executor =
                closeables.add(ExecutorFactory.choose(isolation, options.limits(), gpus, runAs, dataDir, leases));
        executor.keepWithContainers(standby.pid());
        LogCapper logCapper = closeables.add(
                new LogCapper(logs, leases, executor.relay(), options.logs().maxBytes()));
        NodeDescription node = new NodeDescription(
                id,
                server.port(),
                options.servers(),
                size,
                gpus,
                executor.enforcement().gpus(),
                authorities.file(),
                NodeCapacity.yarnEnv(options),
                yarn == null ? Map.of() : yarn.adminEnv());
        DiskMonitor disks = closeables.add(
                new DiskMonitor(executor.enforcement().disks(), isolation.monitorInterval(), executor::snapshot));
        FetchLimiter fetchLimiter = closeables.add(new FetchLimiter(
                executor.enforcement(), disks, options.limits().fetchMemoryMb(), isolation.monitorInterval()));
        ContainersMonitor monitor = closeables.add(new ContainersMonitor(
                executor, disks, dataDir, isolation.monitorInterval(), SteadyClock.steadyClock()));
        PodCgroup.find()
                .ifPresent(pod -> closeables.add(new PodMemoryGuard(
                        pod,
                        ProcessTable.ofThisMachine(),
                        monitor::enforceLimits,
                        monitor::tenants,
                        SharedSegment::all)));
        localizer = closeables.add(new Localizer(
                options.files(),
                dataDir.localDirs(),
                runAs,
                (sha256, user, container) -> client.openUpload(sha256, user, container, SERVER_TIMEOUT),
                hadoop == null ? null : new SiteSource(closeables.add(hadoop.siteFiles()), systemTokens::of),
                client::openInputs,
                fetchLimiter));
        NodeHealth health =
                closeables.add(new NodeHealth(options.health(), dataDir.essentialDirs(), dataDir.localDirs()));
        health.start();
        SiteServiceOptions siteServices = options.services().site();
        Account forServices =
                siteServices.classes().isEmpty() ? Account.ofAgent() : runAs.accountForServices(siteServices.account());
        AuxiliaryServices services = closeables.add(AuxiliaryServices.start(
                options.services(),
                new AuxiliaryServices.Site(forMasters.getAddress(), id.host(), dataDir, forServices)));
        ContainerCounters counters = new ContainerCounters();
        LiveContainers live = new LiveContainers();
        TmpLinks tmpLinks = closeables.add(new TmpLinks(dataDir.localDirs()));
        NamedPorts ports = new NamedPorts(dataDir);
        RunningContainers running = closeables.add(new RunningContainers(dataDir, runAs));
        HealthChecks checks = closeables.add(new HealthChecks(dataDir, running, ports, runAs, id.host()));
        List<ContainerHook> hooks = Stream.of(
                        ports,
                        new YarnLocalDirs(dataDir.appCaches(), runAs, forServices.isOther() ? forServices : null),
                        running,
                        checks,
                        closeables.add(new RunningLogCopier(dataDir, logContext, client)),
                        live,
                        monitor,
                        logCapper,
                        services,
                        counters,
                        tmpLinks,
                        closeables.add(new SharedUploads(client)),
                        aggregator)
                .filter(Objects::nonNull)
                .toList();
        UnsentOutputs unsent = closeables.add(new UnsentOutputs(
                dataDir.stateFile("unsent"),
                options.logs().unsentRetention(),
                InstantSource.system(),
                deletion::delete));
        OutputUploader outputs = closeables.add(new OutputUploader(client, id, unsent));
        ContainerSteps steps = closeables.add(new ContainerSteps(
                node, dataDir, executor, images, localizer, deletion, new FailureExcerpt(logs), outputs, hooks));
        containers = closeables.add(ContainerService.recover(node, dataDir, steps, SteadyClock.steadyClock()));
        closeables.add(new FinishedLogs(
                dataDir, logs, aggregator == null ? logHandler : aggregator.before(logHandler), containers, deletion));
        monitor.reportTo(containers.statuses()::measured);
        services.keepOnly(containers.runningApps());

        HeartbeatBuilder heartbeats = new HeartbeatBuilder(identity, containers, keys, health::current);
        updater = new StatusUpdater(client, heartbeats, containers, keys, attempts, systemTokens, leases::update);
        health.onChange(updater::wake);
        if (aggregator != null) {
            aggregator.resume(containers);
            updater.onRegistration(aggregator::repeatReports);
        }

        MasterAccess access = new MasterAccess(id, attempts);
        ContainerCalls calls = new ContainerCalls(access, containers, images, services::metadata);
        closeables.add(rpcPort);
        if (hadoop != null) {
            rpcPort.add(hadoop.serve(keys, calls));
        }
        // Tokens carry the server's wall time, which a steady clock would drift away from.
        TokenVerifier tokens = new TokenVerifier(access, keys, InstantSource.system());
        server.routeForAnyAccount("POST", AgentServer.API + "/nudge", this::nudge);
        new ContainerRoutes(calls, tokens).addTo(server);
        closeables
                .add(new AgentLogRoutes(logs, leases, containers.statuses(), tokens))
                .addTo(server);
        running.stopThrough(containers);
        checks.reportTo(containers);
        closeables
                .add(new AgentStreamRoutes(id, client, tokens, running, ports, runAs))
                .addTo(server);
        NodeStatusCollector statusCollector = new NodeStatusCollector(
                node,
                Instant.now(),
                executor.describe() + ". " + executor.enforcement().describe(),
                images.describe(),
                services.names(),
                health,
                containers.statuses(),
                live,
                counters,
                updater::connectionStatus,
                localizer::usage);
        boolean authenticated = options.authenticated();
        new StatusRoutes(statusCollector, authenticated).addTo(server);
        LogAccess logAccess = new LogAccess(
                client,
                id,
                server.names(),
                authenticated,
                kerberos == null ? principal -> principal : kerberos::userOf);
        new NodeManagerRoutes(statusCollector, live, logs, url, logAccess).addTo(server);
        new NodeManagerLogRoutes(id, logs, containers.statuses(), logAccess).addTo(server);
        new ContainerLogPages(servers::currentUrl, logs, containers.statuses(), logAccess).addTo(server);
        LOG.info("Node {} offers {}, and keeps its data in {}", id, size, dataDir.root());
    }

    /** Returns once the agent listens; it registers in the background. Throws {@link AgentStartException}. */
    public static Agent start(AgentOptions options) {
        ExecutorFactory.forkDirectly();
        CloseStack closeables = new CloseStack();
        try {
            Agent agent = new Agent(options, closeables);
            agent.server.start(agent.id.host());
            agent.updater.start(agent::shutdown);
            return agent;
        } catch (IOException e) {
            closeables.close();
            throw new AgentStartException(
                    "cannot use the data directory " + options.dataDir() + ": " + SafeFiles.describe(e), e);
        } catch (IllegalArgumentException e) {
            closeables.close();
            throw new AgentStartException(SafeFiles.describe(e), e);
        } catch (RuntimeException e) {
            closeables.close();
            throw e;
        }
    }

    public NodeId id() {
        return id;
    }

    List<String> routes() {
        return server.routes();
    }

    /** Whether a server accepted this node within {@code timeout}. */
    public boolean awaitRegistered(Duration timeout) {
        return updater.awaitRegistered(timeout);
    }

    /** Returns when the agent has been closed or shut down, by a caller or by the server. */
    public void awaitStop() {
        stopped.join();
    }

    /**
     * Stops the containers, reports their ends and unregisters. The cache is emptied, since its read-only folders would
     * keep their owner from deleting the data directory.
     */
    public synchronized void shutdown() {
        if (!stopped.isDone()) {
            updater.close();
            containers.stopAll(ExitReason.DRAINED, "its node was shut down");
            localizer.keepNothing();
            close();
        }
    }

    /** Leaves running containers for the next agent to adopt. An idle node unregisters. */
    @Override
    public synchronized void close() {
        if (stopped.isDone()) {
            return;
        }
        try (closeables) {
            updater.close();
            server.close();
            rpcPort.close();
            int live = containers.statuses().liveCount();
            if (live == 0) {
                Optional.ofNullable(aggregator).ifPresent(LogAggregator::writeUnfinished);
                updater.unregister();
            } else {
                LOG.info("Containers left running, for the next agent on this data directory to adopt: {}", live);
            }
        } finally {
            stopped.complete(null);
        }
    }

    /** A token wins over Kerberos. With neither, only trusted accounts may run the server, unless all are. */
    private static Connection connect(
            AgentOptions options,
            Trust trust,
            @Nullable TrustedAccounts trusted,
            @Nullable NodeKerberos kerberos,
            AgentDataDir dataDir) {
        if (trusted != null) {
            return LoopbackConnections.to(options.servers(), trust, trusted);
        }
        Connection servers = Connection.to(options.servers());
        return kerberos != null && options.token() == null
                ? servers.withNodeTickets(kerberos, trust)
                : LoopbackConnections.guardingToken(
                        servers.withTokenFrom(options.token()), trust, dataDir.stateFile("known-servers"));
    }

    private void nudge(HttpCall call) throws IOException {
        updater.nudge();
        call.replyNoContent();
    }

    private static AgentDataDir lock(Path path) throws IOException {
        return AgentDataDir.tryOpen(path)
                .orElseThrow(() -> new AgentStartException(
                        "another agent is using " + path + "; stop it, or choose another --data-dir"));
    }
}
