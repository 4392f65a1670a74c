package dev.heddle.agent.yarnsite;

import dev.heddle.agent.AgentOptions;
import dev.heddle.agent.YarnNodeOptions;
import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.aggregation.AggregationOptions;
import dev.heddle.agent.gpu.NvidiaDriver;
import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.agent.logs.LogOptions;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.site.HadoopSetting;
import dev.heddle.site.HadoopSite;
import dev.heddle.site.ManagerAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fills in an agent's options from a site's files, wherever the command line is silent. */
public final class NodeSite {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSite.class);
    private static final String EXECUTOR = "linux-container-executor.";

    /** Where the site keeps aggregated logs for ever. A write whose tokens have ended can never succeed. */
    private static final Duration RETRY_AGGREGATION_FOR = Duration.ofDays(7);

    private final HadoopSite site;
    private final NodeProperties node;
    private final Predicate<String> given;
    private final AgentOptions.Builder options;

    private NodeSite(HadoopSite site, Predicate<String> given, AgentOptions.Builder options) {
        this.site = site;
        this.node = new NodeProperties(site);
        this.given = given;
        this.options = options;
    }

    /**
     * Throws a {@link ProblemException} that names the file and the line of a value that an agent cannot follow.
     *
     * @param given whether the operator gave an option, such as {@code --port}
     * @param environment the agent's
     */
    public static void apply(
            HadoopSite site, Predicate<String> given, Map<String, String> environment, AgentOptions.Builder options) {
        new NodeSite(site, given, options).apply(environment);
    }

    private void apply(Map<String, String> environment) {
        InetSocketAddress rpc = ManagerAddresses.parse(node.get("address", "${yarn.nodemanager.hostname}"), 0);
        takeAddresses(rpc);
        YarnNodeOptions.Keytabs keytabs = new NodeSecurity(site).keytabs(options);
        takeSizes();
        takeFolders();
        takeExecutor(keytabs != null);
        if (!given.test("--aux-service")) {
            options.services = new NodeServices(node, environment).with(options.services.pluginPath());
        }
        options.health = new NodeChecks(node, given).below(options.health);
        if (!given.test("--label")) {
            options.labels = new NodeLabels(node).all();
        }
        NodeVariables variables = new NodeVariables(node, environment);
        Map<String, String> yarnEnv = variables.defaults();
        yarnEnv.replaceAll(options.isolation.env()::getOrDefault);
        yarnEnv.putAll(options.yarnEnv);
        Map<String, String> adminEnv = variables.forced();
        adminEnv.keySet().removeAll(options.yarnEnv.keySet());
        options.yarnEnv = yarnEnv;
        options.yarn = new YarnNodeOptions(
                site.folder(), bindHost(rpc), rpc.getPort(), adminEnv, logDir(), aggregation(), keytabs);
    }

    private boolean aggregates() {
        return site.flag("yarn.log-aggregation-enable", false);
    }

    /** On a local disk, Hadoop writes as the process's account, and follows the links that a user has made there. */
    private @Nullable AggregationOptions aggregation() {
        if (!aggregates()) {
            return null;
        }
        String format = site.get("yarn.log-aggregation.file-formats", "").items().stream()
                .findFirst()
                .orElse("TFile");
        HadoopSetting folder = site.find("yarn.log-aggregation." + format + ".remote-app-log-dir")
                .orElseGet(() -> node.get("remote-app-log-dir", "/tmp/logs"));
        String url = folder.text().contains(":/")
                ? folder.text()
                : site.get("fs.defaultFS", "file:///").text();
        String runAs = options.isolation.runAs();
        boolean switchesUser = runAs == null ? options.token != null : !runAs.equals(System.getProperty("user.name"));
        if (switchesUser && url.startsWith("file:")) {
            throw folder.refused(
                    "is a local folder, where root would write among what containers' users can change;"
                            + " name one on HDFS, or set yarn.log-aggregation-enable to false in the agent's copy of the folder");
        }
        Duration retention = seconds(site.get("yarn.log-aggregation.retain-seconds", "-1"));
        return new AggregationOptions(rollInterval(), Objects.requireNonNullElse(retention, RETRY_AGGREGATION_FOR));
    }

    private @Nullable Duration rollInterval() {
        String name = "log-aggregation.roll-monitoring-interval-seconds";
        Duration interval = seconds(node.get(name, "-1"));
        Duration least = seconds(node.get(name + ".min", "3600"));
        return interval == null || least == null || node.flag("log-aggregation.debug-enabled", false)
                ? interval
                : Collections.max(List.of(interval, least));
    }

    /** Null for a number that is not positive, which in YARN turns the feature off. */
    private static @Nullable Duration seconds(HadoopSetting setting) {
        return setting.count() > 0 ? Duration.ofSeconds(setting.count()) : null;
    }

    private void takeAddresses(InetSocketAddress rpc) {
        HadoopSetting policy = site.get("yarn.http.policy", "HTTP_ONLY");
        boolean https = policy.text().equalsIgnoreCase("HTTPS_ONLY");
        if (https && options.tls.cert() == null) {
            throw policy.refused(
                    "is HTTPS_ONLY, and an agent does not read ssl-server.xml; give --tls-cert and --tls-key");
        }
        InetSocketAddress web = https
                ? ManagerAddresses.parse(node.get("webapp.https.address", "0.0.0.0"), 8044)
                : ManagerAddresses.parse(node.get("webapp.address", "${yarn.nodemanager.hostname}"), 8042);
        if (options.host == null) {
            options.host = canonicalName(given.test("--bind") ? options.bind : rpc.getHostString());
        }
        options.bind = bindHost(web);
        if (!given.test("--port")) {
            options.port = web.getPort();
        }
        if (!given.test("--server")) {
            options.servers = ManagerAddresses.all(site).stream()
                    .map(manager ->
                            manager.address(https ? ManagerAddresses.Endpoint.HTTPS : ManagerAddresses.Endpoint.HTTP))
                    .map(server -> URI.create((https ? "https://" : "http://")
                            + server.getHostString().replaceFirst("^0\\.0\\.0\\.0$", "127.0.0.1") + ":"
                            + server.getPort()))
                    .toList();
        }
    }

    private String bindHost(InetSocketAddress named) {
        return given.test("--bind")
                ? options.bind
                : node.find("bind-host").map(HadoopSetting::text).orElse(named.getHostString());
    }

    /** HDFS knows its nodes by the same name, which is what lets masters ask for their data's hosts. */
    private String canonicalName(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            return (address.isAnyLocalAddress() ? InetAddress.getLocalHost() : address).getCanonicalHostName();
        } catch (UnknownHostException e) {
            throw node.get("address", host)
                    .refused("gives this node no name (" + e.getMessage() + "); say with --host how others reach it");
        }
    }

    private void takeSizes() {
        NodeSizes sizes = new NodeSizes(site);
        Map<String, Long> amounts = new HashMap<>(sizes.resources().amounts());
        if (!given.test("--gpus") && !options.resources.amounts().containsKey(Resources.GPU)) {
            options.gpus = sizes.gpus(NvidiaDriver.OF_THIS_MACHINE);
        }
        if (!options.gpus.isEmpty()) {
            amounts.remove(Resources.GPU);
        }
        amounts.putAll(options.resources.amounts());
        options.resources = new ResourceSpec(amounts);
    }

    private void takeFolders() {
        LocalizerOptions files = options.files;
        List<Path> disks = given.test("--local-dir")
                ? files.localDirs()
                : NodeProperties.folders(node.get("local-dirs", "${hadoop.tmp.dir}/nm-local-dir"));
        long cacheBytes = unless("--cache-size", "localizer.cache.target-size-mb")
                .map(size -> NodeProperties.positive(size) << 20)
                .filter(bytes -> bytes > files.cacheBytes())
                .orElse(files.cacheBytes());
        options.files =
                new LocalizerOptions(disks, cacheBytes, files.fetchers(), files.fetchTimeout(), files.proxies());
        if (!given.test("--data-dir") && !disks.isEmpty()) {
            // After a disk has failed and returned, the state is still found where it was made.
            List<Path> places =
                    disks.stream().map(disk -> disk.resolve("heddle-agent")).toList();
            options.dataDir =
                    places.stream().filter(Files::isDirectory).findFirst().orElse(places.get(0));
        }
        LogOptions logs = options.logs;
        options.logs = new LogOptions(
                logs.handler(),
                aggregates() && !given.test("--log-max-size") ? LogOptions.KEEP_ALL : logs.maxBytes(),
                logs.retention(),
                unless("--delete-delay", "delete.debug-delay-sec")
                        .map(delay -> Duration.ofSeconds(delay.count() < 0 ? Integer.MAX_VALUE : delay.count()))
                        .orElse(logs.deleteDelay()),
                logs.unsentRetention());
    }

    /** Hadoop's scripts set {@code yarn.log.dir}, so without them a path that uses it names no folder. */
    private @Nullable Path logDir() {
        return node.find("log-dirs")
                .filter(dirs -> !dirs.text().contains("${yarn.log.dir}"))
                .flatMap(dirs -> NodeProperties.folders(dirs).stream().findFirst())
                .orElse(null);
    }

    private void takeExecutor(boolean kerberos) {
        HadoopSetting executor = node.get("container-executor.class", "DefaultContainerExecutor");
        boolean userGiven = given.test("--run-as") || given.test("--trust-users");
        boolean linux = executor.text().endsWith(".LinuxContainerExecutor");
        if (!linux && !userGiven && !executor.text().endsWith("DefaultContainerExecutor")) {
            throw executor.refused(
                    "names an executor that an agent does not load; say with --run-as whom containers run as");
        }
        if (!linux && (!kerberos || userGiven || options.token != null)) {
            return;
        }
        String user;
        if (!linux) {
            user = System.getProperty("user.name");
            LOG.warn("The site has no LinuxContainerExecutor, so containers run as {} and can read the keytabs", user);
        } else if (kerberos || !node.flag(EXECUTOR + "nonsecure-mode.limit-users", true)) {
            user = RunAs.SUBMITTER;
        } else {
            user = node.get(EXECUTOR + "nonsecure-mode.local-user", "nobody").text();
        }
        Isolation own = options.isolation;
        options.isolation = new Isolation(
                own.executor(),
                (!linux || given.test("--hard-cpu-limit") || own.executor() == Isolation.Executor.PLAIN)
                        ? own.hardCpuLimit()
                        : node.flag(EXECUTOR + "cgroups.strict-resource-usage", false),
                own.cgroupParent(),
                userGiven ? own.runAs() : user,
                own.allowRoot(),
                own.monitorInterval(),
                own.env());
    }

    private Optional<HadoopSetting> unless(String option, String name) {
        return given.test(option) ? Optional.empty() : node.find(name);
    }
}
