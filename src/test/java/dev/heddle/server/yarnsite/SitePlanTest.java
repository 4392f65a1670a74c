package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteFinding.Verdict.BLOCKS;
import static dev.heddle.server.yarnsite.SiteFinding.Verdict.HONOURED;
import static dev.heddle.server.yarnsite.SiteFinding.Verdict.NO_EFFECT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.HostLists;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.site.SiteFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SitePlanTest {
    private static final String RM = "yarn.resourcemanager.";
    private static final String CAPACITY = "yarn.scheduler.capacity.";
    private static final String FAIR =
            RM + "scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

    private SiteFolder site;

    @BeforeEach
    void folder(@TempDir Path folder) {
        site = new SiteFolder(folder);
    }

    @Test
    void hadoopsDefaultsAreAllKnownAndNoneBlocks() throws IOException {
        for (String name : List.of("core", "yarn")) {
            try (var defaults = ClassLoader.getSystemResourceAsStream(name + "-default.xml")) {
                Files.copy(defaults, site.path().resolve(name + "-site.xml"));
            }
        }
        assertThat(plan().blockers()).isEmpty();
        assertThat(plan().findings())
                .hasSizeGreaterThan(900)
                .filteredOn(finding -> finding.detail().equals(SiteRules.UNKNOWN))
                .isEmpty();
    }

    @Test
    void theCapacityFileIsReadWithTheSitesSwitchesAndKeepsItsLines() {
        site.xml(
                        "capacity-scheduler.xml",
                        CAPACITY + "root.queues=a,b",
                        CAPACITY + "root.a.capacity=${share}",
                        CAPACITY + "root.b.capacity=75",
                        CAPACITY + "root.a.capcity=1",
                        CAPACITY + "root.acl_administer_queue=ann",
                        CAPACITY + "root.a.reservable=false")
                .yarn(
                        "share=25",
                        RM + "scheduler.monitor.enable=true",
                        RM + "monitor.capacity.preemption.max_wait_before_kill=9000",
                        "yarn.scheduler.maximum-allocation-mb=4096");
        SchedulerConfig config = plan().queues().config();

        assertThat(config.root().settings().admin()).isNull();
        assertThat(config.root().settings().maxContainer()).isEqualTo(ResourceSpec.of(Resources.of(4096, 4)));
        assertThat(config.root().settings().preemption().belowMinFor()).hasSeconds(3);
        assertThat(config.cluster().preemptionGrace()).hasSeconds(9);
        assertThat(finding(CAPACITY + "root.a.capacity").verdict()).isEqualTo(HONOURED);
        assertThat(finding(CAPACITY + "root.a.reservable").verdict()).isEqualTo(NO_EFFECT);
        assertThat(finding(CAPACITY + "root.a.capcity").sentence())
                .contains("capacity-scheduler.xml, line 5", "did you mean capacity?");

        site.yarn(
                "share=25",
                "yarn.acl.enable=true",
                RM + "scheduler.monitor.enable=true",
                RM + "monitor.capacity.preemption.observe_only=true");
        assertThat(plan().queues().config().root().settings().admin().entries()).containsExactly("ann");
        assertThat(plan().queues().config().root().settings().preemption().belowMinFor())
                .isNull();

        site.yarn("share=20");
        assertThat(plan().blockers())
                .singleElement()
                .extracting(SiteFinding::place)
                .isEqualTo("capacity-scheduler.xml");
    }

    @Test
    void theFairSchedulerPreemptsAndPlacesAsTheSiteSays() {
        site.text(
                        "pools.xml",
                        "<allocations><defaultMinSharePreemptionTimeout>5</defaultMinSharePreemptionTimeout><queue name='a'/></allocations>")
                .yarn(
                        FAIR,
                        "yarn.scheduler.fair.allocation.file=pools.xml",
                        "yarn.scheduler.fair.user-as-default-queue=false");
        assertThat(plan().queues().config().root().settings().preemption().belowMinFor())
                .isNull();
        assertThat(plan().queues().config().placement())
                .extracting(PlacementRule::kind)
                .containsExactly(PlacementRule.Kind.SPECIFIED, PlacementRule.Kind.QUEUE);

        site.yarn(FAIR, "yarn.scheduler.fair.allocation.file=pools.xml", "yarn.scheduler.fair.preemption=true");
        assertThat(plan().queues().config().root().settings().preemption().belowMinFor())
                .hasSeconds(5);

        site.yarn(FAIR);
        assertThat(plan().blockers()).isEmpty();
    }

    @Test
    void aRuleMayFollowANestedUserQueueAsEarlierReleasesDemand() {
        site.yarn(FAIR).text("fair-scheduler.xml", """
<allocations><queue name="users" type="parent"/><queuePlacementPolicy>
<rule name="nestedUserQueue"><rule name="default" queue="users"/></rule><rule name="default"/>
</queuePlacementPolicy></allocations>""");

        assertThat(plan().queues().config().placement())
                .extracting(PlacementRule::kind)
                .containsExactly(PlacementRule.Kind.USER, PlacementRule.Kind.QUEUE);
    }

    @Test
    void sizesAreRoundedAsEachSchedulerDoes() {
        site.yarn();
        assertThat(plan().sizes().rounded(Resources.of(1600, 3))).isEqualTo(Resources.of(2048, 0));
        assertThat(plan().sizes().rounded(Resources.of(1600, 5))).isEqualTo(Resources.of(2048, 5));
        site.yarn(
                "yarn.scheduler.minimum-allocation-mb=1536",
                "yarn.scheduler.capacity.resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
        assertThat(plan().sizes().rounded(Resources.of(1600, 0))).isEqualTo(Resources.of(3072, 1));
        assertThat(plan().sizes().rounded(Resources.of(8000, 1))).isEqualTo(Resources.of(8192, 1));
        assertThat(plan().sizes().rounded(Resources.of(9000, 1))).isEqualTo(Resources.of(9000, 1));
        site.yarn(FAIR, "yarn.scheduler.increment-allocation-mb=512");
        assertThat(plan().sizes().rounded(Resources.of(1100, 1))).isEqualTo(Resources.of(1536, 1));
    }

    @Test
    void theCalculatorInTheCapacityFileHoldsBesideAQueueFileOfOnesOwn() {
        site.yarn()
                .xml(
                        "capacity-scheduler.xml",
                        CAPACITY
                                + "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
                        CAPACITY + "root.queues=a",
                        CAPACITY + "root.a.capacity=many");
        SitePlan plan = SitePlan.read(site.path(), false);

        assertThat(plan.blockers()).isEmpty();
        assertThat(plan.sizes().rounded(Resources.of(1024, 2))).isEqualTo(Resources.of(1024, 2));
    }

    @Test
    void hostFilesAreTextOrXml() {
        site.text("in", "\uFEFFa.example B.example # two\r\n\r\n#c.example\r\nd.example:8041")
                .text("out.xml", "<hosts><host><name>e.example, f.example</name><timeout>5</timeout></host></hosts>")
                .yarn(RM + "nodes.include-path=in", RM + "nodes.exclude-path=out.xml");
        assertThat(HostFiles.lists(site.read()))
                .hasValue(new HostLists(
                        List.of("a.example", "b.example", "d.example:8041"), List.of("e.example", "f.example")));
    }

    @Test
    void kerberosNeedsBothPrincipalsAndAReadableKeytab() {
        String method = "hadoop.security.authentication";
        String own = RM + "principal=rm/_HOST@EXAMPLE.COM";
        String nodes = "yarn.nodemanager.principal=nm/_HOST@EXAMPLE.COM";
        String keytab = RM + "keytab=" + site.path().resolve("rm.keytab");
        site.yarn(method + "=kerberos", own, keytab);
        assertThat(finding(method).sentence()).contains("needs yarn.nodemanager.principal");
        site.yarn(method + "=kerberos", own, nodes, keytab);
        assertThat(finding(method).sentence()).contains("rm.keytab", "cannot read");

        site.text("rm.keytab", "").yarn(method + "= Kerberos ", own, nodes, keytab, "yarn.admin.acl=*");
        assertThat(plan().blockers()).isEmpty();
        assertThat(finding("yarn.admin.acl").verdict()).isEqualTo(NO_EFFECT);
    }

    @Test
    void whatCannotBeUsedBlocks() {
        List<String> bad = List.of(
                "hadoop.security.authentication=token",
                "hadoop.rpc.protection=secret",
                "hadoop.security.group.mapping=com.example.Own",
                RM + "delegation.token.renew-interval=0",
                RM + "nodes.exclude-path=absent",
                "net.topology.script.file.name=absent",
                "yarn.nm.liveness-monitor.expiry-interval-ms=10m",
                RM + "scheduler.class=com.example.Own",
                RM + "webapp.methods-allowed=GET,HEAD",
                "yarn.federation.enabled=TRUE");
        for (String property : bad) {
            site.yarn(property);
            assertThat(finding(property.split("=")[0]).verdict()).as(property).isEqualTo(BLOCKS);
        }
    }

    @Test
    void onlyASiteSwitchesAFilesAccessListsOff() throws IOException {
        site.yarn()
                .xml(
                        "capacity-scheduler.xml",
                        "yarn.acl.enable=false",
                        CAPACITY + "root.queues=a",
                        CAPACITY + "root.a.capacity=100",
                        CAPACITY + "root.acl_administer_queue=ann");
        QueueFile alone = QueueFile.parse(Files.readAllBytes(site.path().resolve("capacity-scheduler.xml")));

        assertThat(alone.config().root().settings().admin().entries()).containsExactly("ann");
        assertThat(plan().queues().config().root().settings().admin()).isNull();
    }

    @Test
    void withoutAccessListsTheFairSchedulerLetsEveryoneSubmitButNotAdminister() {
        site.yarn(FAIR).text("fair-scheduler.xml", """
<allocations><queue name="root"><aclSubmitApps>ann</aclSubmitApps>
<queue name="a"><aclAdministerApps>bob</aclAdministerApps></queue></queue></allocations>""");
        var root = plan().queues().config().root();

        assertThat(root.settings().admin()).isNull();
        assertThat(root.settings().submit().entries()).containsExactly("*");
        assertThat(root.children())
                .filteredOn(queue -> queue.name().equals("a"))
                .flatExtracting(queue -> queue.settings().admin().entries())
                .containsExactly("bob");

        site.yarn(FAIR, "yarn.acl.enable=true");
        assertThat(plan().queues().config().root().settings().admin().entries()).containsExactly("*");
    }

    @Test
    void whatDependsOnAnotherPropertyIsJudgedByIt() {
        site.yarn(
                RM + "webapp.https.address=rm:8090",
                RM + "webapp.address=rm:8188",
                "yarn.scheduler.increment-allocation-mb=512",
                "yarn.node-labels.fs-store.root-dir=/labels",
                "yarn.resource-types.fpga.maximum-allocation=2",
                CAPACITY + "root.acl_administer_queue=ann");

        assertThat(plan().findings())
                .filteredOn(finding -> finding.verdict() == NO_EFFECT)
                .extracting(SiteFinding::name)
                .containsExactlyInAnyOrder(
                        RM + "webapp.https.address",
                        "yarn.scheduler.increment-allocation-mb",
                        "yarn.node-labels.fs-store.root-dir",
                        "yarn.resource-types.fpga.maximum-allocation",
                        CAPACITY + "root.acl_administer_queue");
    }

    @Test
    void whatAPortOrAnAgentOverridesIsNotPassedOffAsUnchanged() {
        String manifest = "yarn.nodemanager.aux-services.manifest.enabled";
        String service = "yarn.nodemanager.aux-services.spark_shuffle.";
        site.yarn(
                "ipc.8032.callqueue.impl=org.apache.hadoop.ipc.FairCallQueue",
                manifest + "=true",
                service + "classpath=/opt/*",
                service + "remote-classpath=hdfs://nn/a.jar");

        assertThat(finding("ipc.8032.callqueue.impl").verdict()).isEqualTo(NO_EFFECT);
        assertThat(finding(manifest).detail()).contains("only if --aux-service");
        assertThat(finding(service + "classpath").detail()).contains("so does an agent");
        assertThat(finding(service + "remote-classpath").detail()).contains("does not start");
    }

    @Test
    void aClassThatAnAgentDoesNotLoadIsNamedWithTheOptionThatReplacesIt() {
        String executor = "yarn.nodemanager.container-executor.class";
        String labels = "yarn.nodemanager.node-labels.provider";
        String attributes = "yarn.nodemanager.node-attributes.provider";
        site.yarn(
                executor + "=org.example.Executor", labels + "=org.example.Labels", attributes + "=org.example.Labels");

        assertThat(finding(executor).detail()).contains("only if --run-as");
        assertThat(finding(attributes).detail()).contains("only if --label");
        assertThat(finding(labels).detail()).contains("an agent ignores it");

        site.yarn(
                executor + "=org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor",
                labels + "=script",
                "yarn.node-labels.configuration-type=distributed");

        assertThat(List.of(finding(executor), finding(labels)))
                .allMatch(finding -> finding.detail().contains("so does an agent"));
    }

    @Test
    void aSiteWithKerberosIsToldWhatItLosesWithoutSpnego() {
        String type = "hadoop.http.authentication.type";
        String kerberos = "hadoop.security.authentication=kerberos";

        site.yarn(kerberos);
        assertThat(finding(type).verdict()).isEqualTo(NO_EFFECT);
        assertThat(finding(type).detail()).contains("`yarn logs -am`", "401", "agents show no logs", "SPNEGO");

        site.yarn(kerberos, type + "=simple");
        assertThat(plan().findings())
                .filteredOn(finding -> finding.detail().contains("401"))
                .hasSize(1);

        site.yarn(kerberos, RM + "webapp.spnego-principal=HTTP/_HOST", RM + "webapp.spnego-keytab-file=/http.keytab");
        assertThat(finding(type).detail()).contains("agents show no logs").doesNotContain("401");

        site.yarn();
        assertThat(plan().findings()).extracting(SiteFinding::name).doesNotContain(type);
    }

    private SitePlan plan() {
        return SitePlan.read(site.path(), true);
    }

    private SiteFinding finding(String name) {
        return plan().findings().stream()
                .filter(finding -> finding.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
