package dev.heddle.agent.yarnsite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.AgentOptions;
import dev.heddle.agent.NodeCapacity;
import dev.heddle.agent.YarnNodeOptions;
import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.aggregation.AggregationOptions;
import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.health.DiskLimits;
import dev.heddle.agent.health.HealthOptions;
import dev.heddle.agent.logs.LogOptions;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.site.SiteFolder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSiteTest {
    @TempDir
    Path folder;

    private final AgentOptions.Builder options = new AgentOptions.Builder();
    private final Set<String> given = new HashSet<>();

    @Test
    void aSilentSiteGivesYarnsDefaults() {
        AgentOptions agent = read();

        assertThat(agent.resources().over(Resources.NONE)).isEqualTo(Resources.of(8192, 8));
        assertThat(agent.servers()).containsExactly(URI.create("http://127.0.0.1:8088"));
        assertThat(agent.host()).isEqualTo(InetAddress.getLoopbackAddress().getCanonicalHostName());
        assertThat(agent.port()).isEqualTo(8042);
        assertThat(agent.yarn()).isEqualTo(new YarnNodeOptions(folder, "127.0.0.1", 0, Map.of(), null, null, null));
        assertThat(agent.yarnEnv())
                .containsEntry("HADOOP_CONF_DIR", folder.toString())
                .containsEntry("HADOOP_YARN_HOME", "/opt/hadoop")
                .doesNotContainKey("SITE");
    }

    @Test
    void itTakesWhatTheSiteSets() {
        new SiteFolder(folder)
                .xml("mapred-site.xml", "mapreduce.shuffle.port=13000")
                .xml(
                        "node-resources.xml",
                        "yarn.nodemanager.resource-type.memory-mb=16Gi",
                        "yarn.nodemanager.resource-type.licence=3");
        AgentOptions agent = read(
                "yarn.resourcemanager.ha.enabled=true",
                "yarn.resourcemanager.ha.rm-ids=a, b",
                "yarn.resourcemanager.hostname.a=one",
                "yarn.resourcemanager.webapp.address.b=two:99",
                "yarn.node-labels.configuration-type=distributed",
                "NM.address=127.0.0.1:45454",
                "NM.bind-host=0.0.0.0",
                "NM.resource.cpu-vcores=12",
                "NM.resource-plugins=yarn.io/gpu",
                "NM.resource-plugins.gpu.allowed-gpu-devices=0:0, 2:3",
                "NM.local-dirs= file:///d1/nm,\n /d2/nm/ ",
                "NM.log-dirs=/d1/logs,/d2/logs",
                "NM.disk-health-checker.max-disk-utilization-per-disk-percentage=95.5",
                "NM.disk-health-checker.min-healthy-disks=0.5",
                "NM.health-checker.script.path=/bin/sh",
                "NM.health-checker.script.opts=-c,true",
                "NM.health-checker.interval-ms=5000",
                "NM.env-whitelist=SITE",
                "NM.admin-env=MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX,A=1",
                "NM.admin-env.B=2,3",
                "NM.node-labels.provider=script",
                "NM.node-labels.provider.script.path=/bin/echo",
                "NM.node-labels.provider.script.opts=NODE_PARTITION:big",
                "NM.node-attributes.provider=config",
                "NM.node-attributes.provider.configured-node-attributes=disk,STRING,ssd:os,STRING,linux",
                "NM.container-executor.class=org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor",
                "NM.linux-container-executor.nonsecure-mode.limit-users=false",
                "NM.aux-services=mapreduce_shuffle");

        assertThat(agent.servers()).containsExactly(URI.create("http://one:8088"), URI.create("http://two:99"));
        assertThat(agent.yarn())
                .isEqualTo(new YarnNodeOptions(
                        folder, "0.0.0.0", 45454, Map.of("A", "1", "B", "2,3"), Path.of("/d1/logs"), null, null));
        assertThat(agent.resources().over(Resources.NONE))
                .isEqualTo(Resources.of(16384, 12).with("licence", 3));
        assertThat(agent.gpus()).containsExactly("0", "2");
        assertThat(agent.files().localDirs()).containsExactly(Path.of("/d1/nm"), Path.of("/d2/nm"));
        assertThat(agent.dataDir()).isEqualTo(Path.of("/d1/nm/heddle-agent"));
        assertThat(agent.health().limits().maxUsedPercent()).isEqualTo(95.5);
        assertThat(agent.health().minGoodDirsPercent()).isEqualTo(50);
        assertThat(agent.health().siteScripts())
                .containsExactly(new HealthOptions.SiteScript(
                        Path.of("/bin/sh"), List.of("-c", "true"), Duration.ofSeconds(5), Duration.ofMinutes(20)));
        assertThat(agent.yarnEnv()).containsEntry("SITE", "here");
        assertThat(agent.labels()).isEqualTo(Map.of("partition", "big", "disk", "ssd", "os", "linux"));
        assertThat(agent.isolation().runAs()).isEqualTo("submitter");
        assertThat(agent.services().settings()).isEqualTo(Map.of("mapreduce_shuffle", Map.of("port", "13000")));
    }

    @Test
    void detectionLeavesTheReservedMemoryToTheSystem() {
        AgentOptions agent = read(
                "NM.resource.detect-hardware-capabilities=true",
                "NM.resource.system-reserved-memory-mb=100",
                "NM.resource.count-logical-processors-as-cores=true",
                "NM.resource.pcores-vcores-multiplier=2");

        Resources machine = NodeCapacity.ofThisMachine();
        assertThat(agent.resources().over(Resources.NONE))
                .isEqualTo(Resources.of(
                        machine.memoryMb() - 100, 2 * Runtime.getRuntime().availableProcessors()));
    }

    @Test
    void aServiceOfTheSitesOwnGetsANodeManagersClassPath() {
        ServiceOptions services = read(
                        "NM.aux-services=mapreduce_shuffle, spark_shuffle",
                        "NM.aux-services.spark_shuffle.class= org.example.Shuffle ",
                        "yarn.application.classpath=$HADOOP_CONF_DIR, {{SITE}}/*, $UNSET/*, $HADOOP_YARN_HOME/more/*",
                        "heddle.aux-services.java-opts= -Xmx4g  -ea")
                .services();

        assertThat(services.settings()).containsOnlyKeys("mapreduce_shuffle");
        assertThat(services.site().classes()).isEqualTo(Map.of("spark_shuffle", "org.example.Shuffle"));
        assertThat(services.site().classPath())
                .startsWith(folder.toString())
                .contains("/opt/hadoop/share/hadoop/yarn/lib/*")
                .endsWith("/opt/hadoop/share/hadoop/yarn/timelineservice/lib/*", "/opt/hadoop/more/*");
        assertThat(services.site().javaOptions()).endsWith("-Xmx4g", "-ea");
    }

    @Test
    void anEncryptedShuffleIsLeftToHadoopsOwnHandler() {
        ServiceOptions services = read("NM.aux-services=mapreduce_shuffle", "mapreduce.shuffle.ssl.enabled=true")
                .services();

        assertThat(services.settings()).isEmpty();
        assertThat(services.site().classes())
                .containsEntry("mapreduce_shuffle", "org.apache.hadoop.mapred.ShuffleHandler");
    }

    @Test
    void optionsWinEvenWhereTheyEqualTheirDefaults() {
        options.resources = ResourceSpec.parse(Map.of("memory", "1Gi"));
        given.addAll(List.of("--port", "--aux-service", "--disk-max-used"));

        AgentOptions agent = read(
                "NM.resource.memory-mb=2048",
                "NM.resource.cpu-vcores=3",
                "NM.webapp.address=127.0.0.1:9",
                "NM.aux-services=other",
                "NM.disk-health-checker.enable=false");

        assertThat(agent.resources().over(Resources.NONE)).isEqualTo(Resources.of(1024, 3));
        assertThat(agent.port()).isEqualTo(8042);
        assertThat(agent.services().settings()).isEmpty();
        assertThat(agent.health().limits()).isEqualTo(new DiskLimits(99, 0));
    }

    @Test
    void aVariableForAllContainersWinsOverTheWhitelistButNotOverOneForYarns() {
        Map<String, String> forAll = Map.of("SITE", "all", "HADOOP_HOME", "all");
        options.isolation =
                new Isolation(Isolation.Executor.AUTO, false, null, null, Set.of(), Duration.ofSeconds(1), forAll);
        options.yarnEnv = Map.of("HADOOP_HOME", "yarn");

        assertThat(read("NM.env-whitelist=SITE,HADOOP_HOME").yarnEnv())
                .containsEntry("SITE", "all")
                .containsEntry("HADOOP_HOME", "yarn");
    }

    @ParameterizedTest
    @CsvSource({
        "NM.resource.memory-mb=8G, a whole number",
        "NM.local-dirs=hdfs://nn/x, a folder of this machine",
        "NM.aux-services=spark_shuffle, --aux-service",
        "NM.aux-services=../up, letters",
        "NM.node-labels.provider=org.example.Labels, --label",
        "yarn.http.policy=HTTPS_ONLY, --tls-cert",
        "hadoop.security.authentication=kerberos, yarn.resourcemanager.principal",
        "hadoop.http.authentication.type=kerberos, hadoop.security.authentication",
        "hadoop.http.authentication.type=org.example.Login, simple or kerberos"
    })
    void whatAnAgentCannotFollowIsRefusedWithItsLine(String entry, String advice) {
        assertThatThrownBy(() -> read("yarn.node-labels.configuration-type=distributed", entry))
                .hasMessageContainingAll("yarn-site.xml, line 4", advice);
    }

    @Test
    void anAgentThatSwitchesUsersAggregatesToNoLocalFolder() {
        String on = "yarn.log-aggregation-enable=true";
        String linux = "NM.container-executor.class=org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor";
        String hdfs = "fs.defaultFS=hdfs://nn";
        // The default is nobody, who may be running this test.
        String user = "NM.linux-container-executor.nonsecure-mode.local-user=jobs-of-the-test";

        assertThat(read(on).yarn().aggregation()).isNotNull();
        assertThat(read(on, linux, user, hdfs).yarn().aggregation()).isNotNull();
        assertThat(read(on, linux, user, "NM.remote-app-log-dir=hdfs://nn/logs")
                        .yarn()
                        .aggregation())
                .isNotNull();
        assertThatThrownBy(() -> read(on, linux, user)).hasMessageContaining("remote-app-log-dir is a local folder");
        assertThatThrownBy(
                        () -> read(on, linux, user, hdfs, "yarn.log-aggregation.TFile.remote-app-log-dir=file:///logs"))
                .hasMessageContaining("TFile.remote-app-log-dir is a local folder");
    }

    @Test
    void logsThatAreAggregatedAreCappedOnlyIfTheOperatorSaysSo() {
        String on = "yarn.log-aggregation-enable=true";

        assertThat(read().logs().maxBytes()).isEqualTo(128L << 20);
        given.add("--log-max-size");
        assertThat(read(on).logs().maxBytes()).isEqualTo(128L << 20);
        given.clear();
        assertThat(read(on).logs().maxBytes()).isEqualTo(LogOptions.KEEP_ALL);
    }

    @Test
    void logsRollNoMoreOftenThanTheSitesMinimum() {
        String on = "yarn.log-aggregation-enable=true";
        String often = "NM.log-aggregation.roll-monitoring-interval-seconds=5";

        assertThat(read(on).yarn().aggregation()).isEqualTo(new AggregationOptions(null, Duration.ofDays(7)));
        assertThat(read(on, often, "yarn.log-aggregation.retain-seconds=60")
                        .yarn()
                        .aggregation())
                .isEqualTo(new AggregationOptions(Duration.ofHours(1), Duration.ofMinutes(1)));
    }

    @Test
    void withKerberosTheLinuxExecutorRunsContainersAsTheirSubmitters() throws IOException {
        AgentOptions agent = readSecured(
                "NM.container-executor.class=org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor");

        assertThat(agent.isolation().runAs()).isEqualTo("submitter");
        assertThat(agent.yarn().keytabs()).isEqualTo(new YarnNodeOptions.Keytabs(folder.resolve("nm.keytab"), null));
    }

    @Test
    void aSiteThatEncryptsItsRpcGetsNoPlainHttpToAnotherMachine() throws IOException {
        String privacy = "hadoop.rpc.protection=privacy";

        assertThatThrownBy(() -> readSecured(privacy, "yarn.resourcemanager.hostname=192.0.2.1"))
                .hasMessageContainingAll("hadoop.rpc.protection", "without TLS");
        assertThat(readSecured(privacy).isolation().runAs()).isEqualTo(System.getProperty("user.name"));
    }

    private AgentOptions readSecured(String... entries) throws IOException {
        Stream<String> kerberos = Stream.of(
                "hadoop.security.authentication=kerberos",
                "yarn.resourcemanager.principal=rm/_HOST@EXAMPLE.COM",
                "NM.keytab=" + Files.writeString(folder.resolve("nm.keytab"), ""));
        return read(Stream.concat(kerberos, Stream.of(entries)).toArray(String[]::new));
    }

    private AgentOptions read(String... entries) {
        String[] all = Stream.concat(Stream.of("NM.hostname=127.0.0.1"), Stream.of(entries))
                .map(entry -> entry.replace("NM.", NodeProperties.PREFIX))
                .toArray(String[]::new);
        NodeSite.apply(
                new SiteFolder(folder).yarn(all).read(),
                given::contains,
                Map.of("SITE", "here", "HADOOP_HOME", "/opt/hadoop"),
                options);
        return options.build();
    }
}
