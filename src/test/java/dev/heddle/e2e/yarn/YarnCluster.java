package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Env;
import dev.heddle.api.Node;
import dev.heddle.e2e.PrivateMachine;
import dev.heddle.e2e.PrivateNetwork;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import dev.heddle.store.TestPostgres;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/**
 * A server, the agents {@code a} and {@code b} of 4 GiB and 4 vcores each, and a folder of Hadoop settings that points at
 * them. All run in a {@link PrivateNetwork}, which the test's own JVM cannot reach: whatever talks to them is started
 * with {@link #start(List)}.
 */
public final class YarnCluster {
    public static final String ADDRESS = "127.0.0.1:8088";
    public static final String URL = "http://" + ADDRESS;
    /** For a whole application, whose JVMs start one after another. */
    public static final Duration LIMIT = Duration.ofMinutes(8);
    /** For the JVMs of masters and tasks, which are too short-lived to repay more. */
    public static final String CHEAP_JVM = String.join(" ", Project.CHEAP_OPTIONS);

    private final Sandbox sandbox;
    private final PrivateNetwork network;
    private final Map<String, Map<String, String>> sites = new HashMap<>();
    private final Map<String, Program> agents = new HashMap<>();
    private final List<String> serverOptions = new ArrayList<>();
    private final List<String> agentOptions = new ArrayList<>();
    private UnaryOperator<List<String>> agentMachine = UnaryOperator.identity();
    private String urls = URL;
    private String leader = URL;
    private String adminToken = "";
    private Program server;
    private boolean rpcOnAgents;
    private Kdc kdc;

    /** Nothing of Heddle runs until {@link #start()}, but other programs may be started before it. */
    public YarnCluster(Sandbox sandbox) {
        this(
                sandbox,
                Map.of(
                        "yarn.ipc.rpc.class",
                        "dev.heddle.hadoop.HeddleRpc",
                        "yarn.resourcemanager.address",
                        ADDRESS,
                        "yarn.resourcemanager.scheduler.address",
                        ADDRESS));
    }

    /** A site whose settings say nothing of Heddle, with a server that takes the ResourceManager's place in it. */
    public static YarnCluster stock(Sandbox sandbox) {
        YarnCluster cluster = new YarnCluster(
                sandbox,
                Map.of(
                        "yarn.resourcemanager.hostname",
                        "127.0.0.1",
                        "yarn.resourcemanager.connect.retry-interval.ms",
                        "250",
                        "yarn.scheduler.minimum-allocation-mb",
                        "128"));
        return cluster.withServerOptions("--yarn-conf=" + cluster.conf());
    }

    /**
     * A {@link #stock} site with Kerberos and {@link #withAuthentication}, whose KDC runs at once. The daemons' principals {@code rm} and {@code nm} are
     * both the user {@code yarn}. Programs have no ticket unless they are started with {@link #as}.
     */
    public static YarnCluster secured(Sandbox sandbox) {
        YarnCluster cluster = stock(sandbox).withAuthentication();
        cluster.kdc = new Kdc(sandbox, cluster.network::enter, 8888);
        return cluster.set("core-site.xml", "hadoop.security.authentication", "kerberos")
                .set("core-site.xml", "hadoop.security.auth_to_local", "RULE:[2:$1](rm|nm)s/.*/yarn/ DEFAULT")
                .set(
                        "core-site.xml",
                        "hadoop.user.group.static.mapping.overrides",
                        "alice=analysts;bob=guests;gateway=gateways;yarn=hadoop;hdfs=hadoop;HTTP=;dr.who=")
                .set("yarn-site.xml", "yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS", cluster.kdc.javaOption())
                .withLogin("yarn-site.xml", "yarn.resourcemanager.principal", "yarn.resourcemanager.keytab", "rm")
                .withLogin("yarn-site.xml", "yarn.nodemanager.principal", "yarn.nodemanager.keytab", "nm");
    }

    /** Makes the principal {@code service/localhost}, and names it and its keytab in two properties. */
    public YarnCluster withLogin(String file, String principalProperty, String keytabProperty, String service) {
        return set(file, principalProperty, service + "/_HOST@" + Kdc.REALM)
                .set(file, keytabProperty, kdc.keytab(service + "/localhost").toString());
    }

    /** Of a {@link #secured} site. */
    public Kdc kdc() {
        return kdc;
    }

    /** The variables of a program that has this principal's ticket. */
    public Map<String, String> as(String principal) {
        return kdc.env(principal);
    }

    /** Starts a {@link MiniHdfs} as the site's file system, with Kerberos if the site has it. Wait for {@link MiniHdfs#READY}. */
    public Program startHdfs() throws IOException {
        set("core-site.xml", "fs.defaultFS", MiniHdfs.URL);
        if (kdc != null) {
            String site = "hdfs-site.xml";
            withLogin(site, "dfs.namenode.kerberos.principal", "dfs.namenode.keytab.file", "hdfs");
            withLogin(site, "dfs.datanode.kerberos.principal", "dfs.datanode.keytab.file", "hdfs");
            withLogin(
                    site,
                    "dfs.web.authentication.kerberos.principal",
                    "dfs.web.authentication.kerberos.keytab",
                    "HTTP");
            set(site, "dfs.block.access.token.enable", "true");
            set(site, "dfs.data.transfer.protection", "authentication");
            set(site, "ignore.secure.ports.for.testing", "true");
            set(site, "dfs.replication", "1");
        }
        Files.createDirectories(sandbox.path("home"));
        String classPath = conf() + ":" + MapReduce.pack(sandbox, MiniHdfs.class) + ":"
                + Frameworks.HDFS.folder().resolve("*");
        return start(Project.java("-cp", classPath, MiniHdfs.class.getName()));
    }

    private YarnCluster(Sandbox sandbox, Map<String, String> yarnSite) {
        this.sandbox = sandbox;
        this.network = new PrivateNetwork(sandbox);
        set("core-site.xml", "hadoop.tmp.dir", sandbox.path("hadoop-tmp").toString());
        yarnSite.forEach((name, value) -> set("yarn-site.xml", name, value));
        sandbox.write("conf/log4j.properties", """
                log4j.rootLogger=INFO,stderr
                log4j.appender.stderr=org.apache.log4j.ConsoleAppender
                log4j.appender.stderr.target=System.err
                log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
                log4j.appender.stderr.layout.ConversionPattern=%d{HH:mm:ss} %p %c{1}: %m%n
                """);
    }

    public YarnCluster withServerOptions(String... options) {
        serverOptions.addAll(List.of(options));
        return this;
    }

    /** Has the agents of a {@link #stock} site serve Hadoop RPC, as its masters need, on the ports in their ids. */
    public YarnCluster withRpcOnAgents() {
        rpcOnAgents = true;
        return set("yarn-site.xml", "yarn.nodemanager.address", "127.0.0.1:${env.NODE_PORT:-0}")
                .set("yarn-site.xml", "yarn.nodemanager.local-dirs", sandbox.path("disk") + "-${env.NODE_PORT:-0}")
                .withAgentOptions("--yarn-conf=" + conf(), "--bind=127.0.0.1", "--host=127.0.0.1");
    }

    public YarnCluster withAgentOptions(String... options) {
        agentOptions.addAll(List.of(options));
        return this;
    }

    /** The servers that the agents are told of; {@link #URL} is the one that runs. */
    public YarnCluster withServerList(String urls) {
        this.urls = urls;
        return this;
    }

    /** {@link #heddle} and {@link #get} then call as the admin. Other programs need a token. */
    public YarnCluster withAuthentication() {
        adminToken = UUID.randomUUID().toString();
        Path node = sandbox.write("node.token", UUID.randomUUID().toString());
        return withServerOptions(
                        "--auth",
                        "--heddle.auth.admin-token-file=" + sandbox.write("admin.token", adminToken),
                        "--heddle.auth.node-token-file=" + node)
                .withAgentOptions("--token-file=" + node);
    }

    /** Runs the agents there, where they give each submitter an account. */
    public YarnCluster withAgentsOn(PrivateMachine machine) {
        agentMachine = machine::inside;
        return this;
    }

    /** Adds a property to a file of {@link #conf()}, such as {@code mapred-site.xml}. */
    public YarnCluster set(String file, String name, String value) {
        Map<String, String> site = sites.computeIfAbsent(file, key -> new HashMap<>());
        site.put(name, value.replace("&", "&amp;").replace("<", "&lt;"));
        StringBuilder xml = new StringBuilder("<configuration>\n");
        site.forEach((k, v) -> xml.append("<property><name>%s</name><value>%s</value></property>%n".formatted(k, v)));
        sandbox.write("conf/" + file, xml + "</configuration>\n");
        return this;
    }

    /** {@code HADOOP_CONF_DIR}, for agents and clients alike. */
    public Path conf() {
        return sandbox.path("conf");
    }

    /** Returns when both agents have registered. */
    public YarnCluster start() {
        startServer();
        startAgent("a");
        startAgent("b");
        await("both agents")
                .failFast("an agent has exited", () -> !agents.values().stream().allMatch(Program::isAlive))
                .pollInterval(Duration.ofMillis(250))
                .until(() -> nodes().size() == 2);
        return this;
    }

    public Program start(List<String> command) {
        return start(command, Map.of());
    }

    /** Starts a program in the cluster's network, in the sandbox's folder. */
    public Program start(List<String> command, Map<String, String> env) {
        Map<String, String> all = new HashMap<>(env);
        if (kdc != null) {
            kdc.env().forEach(all::putIfAbsent);
        }
        all.putIfAbsent("HADOOP_CONF_DIR", conf().toString());
        all.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
        return sandbox.start(network.enter(command), all);
    }

    /** Also after {@link #killServer()}, on the same data. */
    public void startServer() {
        server = startServerWith("--data-dir=server");
    }

    /** Returns when it serves HTTP. */
    Program startServerWith(String... options) {
        List<String> command = Project.heddle("server", "--heddle.heartbeat-interval=250ms");
        command.addAll(List.of(options));
        command.addAll(serverOptions);
        // Verification loads more classes, which the jar's few Hadoop libraries must then have.
        command.remove("-XX:-BytecodeVerificationRemote");
        Program started = start(command);
        started.awaitOutput("serving at");
        return started;
    }

    /** Makes {@link #heddle} and {@link #get} call this server. */
    void follow(String url) {
        leader = url;
    }

    /** A PostgreSQL in the cluster's network, which the caller must close. */
    TestPostgres startPostgres() {
        return new TestPostgres(network::enter);
    }

    public void killServer() {
        server.kill();
    }

    /** {@code a} or {@code b}; also after it was killed, on the same port and data. */
    public void startAgent(String name) {
        int port = name.equals("a") ? 8042 : 8043;
        List<String> command = Project.heddle(
                "agent",
                "--server=" + urls,
                "--port=" + (rpcOnAgents ? port + 300 : port),
                "--data-dir=agent-" + name,
                "--memory=4Gi",
                "--vcores=4",
                "--label=name=" + name);
        command.addAll(agentOptions);
        agents.put(name, start(agentMachine.apply(command), Map.of("NODE_PORT", "" + port)));
    }

    public Program agent(String name) {
        return agents.get(name);
    }

    /** Runs a main class to its end, with the settings ahead of the class path, as the {@code hadoop} script does. */
    public Program.Result java(String classPath, String... classAndArguments) {
        List<String> command = Project.java("-cp", conf() + ":" + classPath);
        command.addAll(List.of(classAndArguments));
        return start(command).awaitExit(LIMIT);
    }

    /** Starts a main class of Hadoop or of the tests on Hadoop's released jars, with nothing of Heddle. */
    public Program startStock(String... classAndArguments) {
        return startStock(Map.of(), classAndArguments);
    }

    public Program startStock(Map<String, String> env, String... classAndArguments) {
        List<String> command = Project.java("-cp", conf() + ":" + Frameworks.HADOOP.stockClassPath());
        command.addAll(List.of(classAndArguments));
        return start(command, env);
    }

    public Program.Result heddle(String... words) {
        return startHeddle(words).awaitExit();
    }

    public Program.Result heddleWithToken(String token, String... words) {
        return start(Project.heddle(words), Map.of(Env.SERVER, leader, "HEDDLE_TOKEN", token))
                .awaitExit();
    }

    public Program startHeddle(String... words) {
        Map<String, String> env = new HashMap<>(Map.of(Env.SERVER, leader));
        if (!adminToken.isEmpty()) {
            env.put("HEDDLE_TOKEN", adminToken);
        }
        return start(Project.heddle(words), env);
    }

    /** The body of a route below {@code /api/v1}, which must answer with success. */
    public String get(String route) {
        return getFromRoot("/api/v1" + route);
    }

    String getFromRoot(String path) {
        List<String> curl = new ArrayList<>(List.of("curl", "-q", "-sS", "--fail-with-body", leader + path));
        if (!adminToken.isEmpty()) {
            curl.addAll(List.of("-H", "Authorization: Bearer " + adminToken));
        }
        return start(curl).awaitExit().output();
    }

    private <T> List<T> list(String route, Class<T> type) {
        JsonNode items = Json.mapper().readTree(get(route)).required("items");
        return items.valueStream()
                .map(item -> Json.mapper().treeToValue(item, type))
                .toList();
    }

    public List<Node> nodes() {
        return list("/nodes", Node.class);
    }

    public List<Application> apps() {
        return list("/apps", Application.class);
    }

    /** The one application of that name, once it has ended. */
    public Application awaitEnd(String name) {
        await("the end of " + name)
                .atMost(LIMIT)
                .pollInterval(Duration.ofMillis(250))
                .until(() -> app(name).state().ended());
        return app(name);
    }

    public Application app(String name) {
        List<Application> named =
                apps().stream().filter(app -> app.name().equals(name)).toList();
        assertThat(named).as("the applications named %s", name).hasSize(1);
        return named.get(0);
    }

    public List<Container> containers(AppId id) {
        return list("/apps/" + id + "/containers", Container.class);
    }

    public String log(ContainerId id, String name) {
        return get("/containers/" + id + "/logs/" + name);
    }
}
