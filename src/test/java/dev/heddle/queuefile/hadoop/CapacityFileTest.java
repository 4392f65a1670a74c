package dev.heddle.queuefile.hadoop;

import static dev.heddle.queuefile.hadoop.Translation.capacity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ProblemException;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.config.UserLimit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityFileTest {
    private static final String TWO = "root.queues=a,b; root.a.capacity=40; root.b.capacity=60;";
    private static final String TWO_LEVELS =
            "queue-mappings=u:%user:root.a.%primary_group.%user; root.a.auto-queue-creation-v2.enabled=true;";

    private final Translation sample = Translation.of(Translation.fixture("capacity-scheduler.xml"));

    @Test
    void queuesKeepTheirSettings() {
        QueueSettings reports = sample.settings("prod.reports");

        assertThat(sample.paths()).containsExactly("prod", "prod.reports", "prod.training", "users");
        assertThat(reports.min()).isEqualTo(Share.of(new Share.Fraction(0.333)));
        assertThat(reports.max()).isEqualTo(Share.of(new Share.Fraction(0.5)));
        assertThat(reports.policy()).isEqualTo(Policy.FAIR);
        assertThat(reports.userLimit()).isEqualTo(new UserLimit(25, 2.0));
        assertThat(sample.settings("prod").policy()).isEqualTo(Policy.DRF);
        assertThat(sample.settings("prod").maxContainer()).isEqualTo(ResourceSpec.of(Resources.of(8192, 4)));
        assertThat(sample.settings("prod.training").stopped()).isTrue();
        assertThat(sample.settings("users").max()).isEqualTo(Share.of(ResourceSpec.of(Resources.of(65_536, 32))));
        assertThat(sample.config().root().settings().maxApps()).isEqualTo(5000);
        assertThat(sample.config().root().settings().submit().entries()).isEmpty();
        assertThat(sample.config().cluster().maxRunningAppsByUser()).isEqualTo(Map.of("*", 5));
    }

    @Test
    void aPartitionIsAnExclusiveLabel() {
        assertThat(sample.config().cluster().exclusiveLabels()).containsExactly("partition");
        assertThat(sample.settings("prod.training").allowedLabels()).containsExactly("partition=gpu");
        assertThat(sample.settings("prod.training").defaultLabels()).isEqualTo(Map.of("partition", "gpu"));
    }

    @Test
    void aQueueThatRunsOnlyInAPartitionIsNotShutOut() {
        Translation file = capacity(TWO + "root.a.maximum-capacity=0; root.a.accessible-node-labels.gpu.capacity=100");

        assertThat(file.settings("a").max()).isEqualTo(Share.of(new Share.Fraction(0)));
        Share all = Share.of(new Share.Fraction(1));
        assertThat(file.settings("a").partitions())
                .isEqualTo(Map.of("partition=gpu", new PartitionSettings(all, all, 100.0, null)));
        assertThat(file.settings("b").partitions())
                .isEqualTo(Map.of("partition=gpu", new PartitionSettings(Share.UNSET, null, 0.0, null)));
        assertThat(file.warnings()).isEmpty();
    }

    @Test
    void aQueueWithCapacityOnlyInAPartitionKeepsItsLimitsThere() {
        Translation file = capacity("root.queues=a,b; root.a.capacity=0; root.b.capacity=100;"
                + "root.a.accessible-node-labels.gpu.capacity=25; root.b.accessible-node-labels.gpu.capacity=75;"
                + "root.a.accessible-node-labels.gpu.maximum-capacity=50;"
                + "root.a.accessible-node-labels.gpu.maximum-am-resource-percent=0.8");

        assertThat(file.settings("a").userLimit()).isEqualTo(new UserLimit(100, 1.0));
        assertThat(file.settings("a").partitions().get("partition=gpu"))
                .isEqualTo(new PartitionSettings(
                        Share.of(new Share.Fraction(0.25)), Share.of(new Share.Fraction(0.5)), 25.0, 0.8));
        assertThat(file.config().cluster().maxMasterShare()).isEqualTo(0.8);
    }

    @Test
    void anUnknownKeyOfALabelIsNamed() {
        String label = "root.a.accessible-node-labels.gpu.";

        assertThat(capacity(TWO + label + "capacity=100;" + label + "maximum=50")
                        .warnings())
                .singleElement()
                .asString()
                .contains("gpu.maximum", "a label takes capacity");
    }

    @Test
    void intraQueuePreemptionEnforcesUserLimitsUnlessAQueueOptsOut() {
        String intra = "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled=true;";
        Translation file = capacity(TWO + intra + "yarn.resourcemanager.scheduler.monitor.enable=true;"
                + "root.intra-queue-preemption.disable_preemption=true;"
                + "root.a.intra-queue-preemption.disable_preemption=false");

        assertThat(file.settings("a").preemption()).isEqualTo(Preemption.betweenUsers(null, Duration.ofSeconds(3)));
        assertThat(file.settings("b").preemption()).isEqualTo(Preemption.INHERITED);
        assertThat(file.warnings()).isEmpty();
        assertThat(capacity(TWO + intra).warnings()).singleElement().asString().contains("preemption is off");
    }

    @Test
    void restatedDefaultsShareTheLastLine() {
        assertThat(sample.warnings()).hasSize(2).last().asString().endsWith("restate a default: node-locality-delay");
    }

    @Test
    void yarnsImplicitDefaultsAreKept() {
        Translation file = capacity(TWO);

        assertThat(file.settings("a").policy()).isEqualTo(Policy.FIFO);
        assertThat(file.settings("a").userLimit()).isEqualTo(new UserLimit(100, 1.0));
        assertThat(file.settings("a").maxMasterShare()).isEqualTo(0.1);
        assertThat(file.config().root().settings().preemption()).isEqualTo(Preemption.INHERITED);
        assertThat(file.warnings()).isEmpty();
    }

    @Test
    void minusOneLiftsALimit() {
        QueueSettings a = capacity(TWO + "root.a.maximum-capacity=-1; root.a.user-limit-factor=-1")
                .settings("a");

        assertThat(a.max()).isEqualTo(Share.UNSET);
        assertThat(a.userLimit()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        25                     | 75
        1w                     | 3w
        [memory=1Gi,vcores=1]  | [memory=3072, vcores=1]
        """)
    void idleRoomIsLentInProportionToCapacities(String a, String b) {
        Translation file = capacity("root.queues=a,b; root.a.capacity=" + a + "; root.b.capacity=" + b);

        assertThat(file.settings("b").weight())
                .isEqualTo(3 * file.settings("a").weight())
                .isPositive();
    }

    @Test
    void modesMixOutsideTheLegacyMode() {
        Translation file = capacity(TWO + "legacy-queue-mode.enabled=false; root.a.capacity=[memory=50%,vcores=2w]");

        assertThat(file.settings("a").min().named())
                .isEqualTo(Map.of("memoryMb", new Share.Fraction(0.5), "vcores", new Share.Weight(2)));
        assertThat(file.settings("a").weight()).isEqualTo(file.settings("b").weight());
    }

    @Test
    void theMostSpecificTemplateWins() {
        QueueSettings template = capacity(TWO + """
                root.a.auto-queue-creation-v2.enabled=true;
                root.*.auto-queue-creation-v2.template.capacity=2w;
                root.*.auto-queue-creation-v2.template.max-parallel-apps=9;
                root.a.auto-queue-creation-v2.leaf-template.max-parallel-apps=3""").queue("a").template();

        assertThat(template.min()).isEqualTo(Share.of(new Share.Weight(2)));
        assertThat(template.maxRunningApps()).isEqualTo(3);
        assertThat(template.userLimit()).isNull();
    }

    @Test
    void aCreatedParentAndItsLeavesTakeTheirOwnTemplates() {
        Translation file = capacity(TWO + TWO_LEVELS + """
                root.a.auto-queue-creation-v2.template.capacity=2w;
                root.a.auto-queue-creation-v2.parent-template.max-parallel-apps=20;
                root.a.auto-queue-creation-v2.leaf-template.maximum-capacity=10;
                root.a.*.auto-queue-creation-v2.leaf-template.ordering-policy=fair;
                root.*.*.auto-queue-creation-v2.template.maximum-am-resource-percent=0.3;
                root.a.*.auto-queue-creation-v2.leaf-template.maximum-applications=3""");
        QueueSettings template = file.queue("a").template();

        assertThat(template.min()).isEqualTo(Share.of(new Share.Weight(2)));
        assertThat(template.max()).isEqualTo(Share.UNSET);
        assertThat(template.maxRunningApps()).isEqualTo(20);
        assertThat(template.maxApps()).isNull();
        assertThat(template.policy()).isEqualTo(Policy.FAIR);
        assertThat(template.maxMasterShare()).isEqualTo(0.3);
        assertThat(aboutTemplates(file))
                .satisfiesExactly(
                        first -> assertThat(first).contains("maximum-capacity has no effect below root.a"),
                        second -> assertThat(second).contains("maximum-applications has no effect below root.a"));
    }

    @Test
    void whereLeavesAreCreatedAtTwoLevelsEachKeyThatActsOtherwiseIsNamed() {
        Translation file = capacity(TWO + """
                queue-mappings=u:ann:root.a.%user,u:%user:root.a.%primary_group.%user;
                root.a.auto-queue-creation-v2.enabled=true;
                root.b.auto-queue-creation-v2.enabled=true;
                root.a.auto-queue-creation-v2.template.capacity=2w;
                root.a.auto-queue-creation-v2.leaf-template.max-parallel-apps=3;
                root.*.auto-queue-creation-v2.parent-template.max-parallel-apps=20;
                root.a.*.auto-queue-creation-v2.template.ordering-policy=fair;
                root.b.auto-queue-creation-v2.leaf-template.max-parallel-apps=4""");

        assertThat(file.queue("a").template().maxRunningApps()).isEqualTo(3);
        assertThat(aboutTemplates(file))
                .satisfiesExactly(
                        first -> assertThat(first).contains("leaf-template.max-parallel-apps also holds for a parent"),
                        second -> assertThat(second).contains("parent-template.max-parallel-apps has no effect"),
                        third -> assertThat(third).contains("ordering-policy has no effect below root.a"));
    }

    @Test
    void aBadValueInATemplateForTwoLevelsOnlyWarns() {
        Translation file = capacity(TWO + TWO_LEVELS + "root.a.auto-queue-creation-v2.parent-template.capacity=lots");

        assertThat(file.queue("a").template().min()).isEqualTo(Share.of(new Share.Weight(1)));
        assertThat(aboutTemplates(file)).anyMatch(warning -> warning.contains("lots"));
    }

    private static List<String> aboutTemplates(Translation file) {
        return file.warnings().stream()
                .filter(warning -> warning.contains("template"))
                .toList();
    }

    @Test
    void theMonitorsSwitchTurnsPreemptionOn() {
        Translation file =
                capacity(TWO + "yarn.resourcemanager.scheduler.monitor.enable=true; root.a.disable_preemption=true");

        assertThat(file.config().root().settings().preemption().belowMinFor()).hasSeconds(3);
        assertThat(file.settings("a").preemption().preemptible()).isFalse();
        assertThat(file.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        queue-mappings=u:ann:a,g:eng:root.b | SPECIFIED, QUEUE root.a for [ann], QUEUE root.b for [@eng]
        queue-mappings=u:ann:a; queue-mappings-override.enable=true | QUEUE root.a for [ann], SPECIFIED
        queue-mappings=u:%user:%primary_group | SPECIFIED, GROUP, REJECT
        queue-mappings=u:%user:%user; root.queues=a,b,default | SPECIFIED, USER, QUEUE
        queue-mappings=u:%user:a.%user; root.a.auto-create-child-queue.enabled=true | SPECIFIED, USER in root.a create
        """)
    void mappingsBecomePlacementRules(String properties, String rules) {
        assertThat(capacity(TWO + properties).rules()).isEqualTo(rules);
    }

    @Test
    void jsonRulesAreTranslatedAsFarAsTheyGo() {
        Translation file = capacity(TWO + """
                mapping-rule-format=json;
                mapping-rule-json={"rules": [
                  {"type": "application", "matches": "nightly", "policy": "reject"},
                  {"type": "group", "matches": "eng", "policy": "user", "fallbackResult": "reject"},
                  {"type": "user", "matches": "*", "policy": "setDefaultQueue", "value": "b"},
                  {"type": "user", "matches": "*", "policy": "defaultQueue"}]}""");

        assertThat(file.rules()).isEqualTo("SPECIFIED, USER for [@eng], REJECT for [@eng], QUEUE root.b");
        assertThat(file.warnings()).singleElement().asString().contains("rule 1", "names of applications");
    }

    @Test
    void propertiesFollowHadoopsRules() {
        Translation file = Translation.of("""
                <configuration>
                  <property name="share" value="25"/>
                  <property><name>
                    yarn.scheduler.capacity.root.a.capacity
                  </name><value>${share}</value><final>true</final></property>
                  <configuration>%s</configuration>
                </configuration>""".formatted(Translation.properties(TWO + "root.b.capacity=${env.B:-75}")));

        assertThat(file.settings("a").weight()).isEqualTo(25);
        assertThat(file.settings("b").weight()).isEqualTo(75);
        assertThat(file.warnings())
                .satisfiesExactly(
                        first -> assertThat(first).contains("root.a.capacity", "is final"),
                        second -> assertThat(second).contains("root.b.capacity", "set again"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        root.aa.state=RUNNING                    | aa is not listed in root.queues; did you mean a?
        root.a.maximum-capcity=50                | did you mean maximum-capacity?
        a.maximum-capacity=50                    | did you mean yarn.scheduler.capacity.root.a.maximum-capacity?
        root.a.acl_administer_jobs=*             | did you mean acl_administer_queue?
        root.a.acl_submit_applications=          | a single space
        root.user-limit-factor=2                 | it is for leaves
        root.maximum-capacity=80                 | root is the whole cluster
        root.a.user-settings.bob.weight=heavy    | it must be a number
        root.a.acl_application_max_priority=[bob] | max_priority=4
        root.a.disable_preemption=true           | preemption is off
        root.a.maximum-capacity=[memory=9,cpu=1] | "cpu=1", which is skipped
        node-locality-delay=10                   | one round of heartbeats
        yarn.log-aggregation-enable=true                     | keys start with
        """)
    void aSettingWithoutEffectIsNamed(String property, String warning) {
        assertThat(capacity(TWO + property).warnings())
                .singleElement()
                .asString()
                .startsWith("line 5: ")
                .contains(property.substring(0, property.indexOf('=')), warning);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        root.a.capacity=45                        | add up to 105 (a 45, b 60)
        root.queues=a,bb; root.a.capacity=40      | did you mean bb?
        root.a.capacity=40%                       | root.a.capacity is "40%"
        root.a.capacity=1w                        | mix percentages, weights and amounts
        root.a.queues=x                           | add up to 0 (x not set)
        root.a.accessible-node-labels.gpu.capacity=50 | for the label gpu add up to 50
        root.a.state=PAUSED                       | RUNNING or STOPPED
        root.state=STOPPED; root.a.state=RUNNING  | a queue above it is stopped
        root.a.ordering-policy=drf                | fifo or fair
        root.a.priority=high                      | a whole number
        root.a.user-limit-factor=${yarn.scheduler.capacity.root.a.user-limit-factor} | it must be a number
        root.a.accessible-node-labels=x; root.a.default-node-label-expression=y | one of the queue's labels
        queue-mappings=ann:a                      | u:USER:QUEUE
        queue-mappings=u:ann:nowhere              | not declared
        queue-mappings=u:%user:a.%user            | below the leaf root.a
        mapping-rule-format=json; mapping-rule-json={ | is not JSON
        """)
    void whatYarnRefusesIsRefused(String properties, String error) {
        assertThatThrownBy(() -> capacity(TWO + properties))
                .isInstanceOf(ProblemException.class)
                .hasMessageStartingWith("line ")
                .hasMessageContaining(error);
    }

    @Test
    void anotherHadoopFileIsRefused() {
        assertThatThrownBy(() -> capacity("yarn.nodemanager.aux-services=shuffle"))
                .hasMessageContaining("yarn.scheduler.capacity.root.queues is not set");
    }
}
