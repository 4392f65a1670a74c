package dev.heddle.scheduler;

import static dev.heddle.scheduler.SmallCluster.percent;
import static dev.heddle.scheduler.SmallCluster.request;
import static dev.heddle.scheduler.SmallCluster.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResourceSpec;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.PlacementRule.Kind;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.queue.Submitter;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementRulesTest {
    private static final Submitter ALICE = new Submitter("alice", List.of("staff", "x", "etl"));
    private static final Submitter BOB = new Submitter("bob.b", List.of());
    private static final PlacementRule SPECIFIED = PlacementRule.of(Kind.SPECIFIED);
    private static final PlacementRule OWN_QUEUE = new PlacementRule(Kind.USER, null, null, "users", true);
    private static final QueueConfig ROOT = QueueConfig.of(
            "root",
            QueueConfig.of("default"),
            QueueConfig.of("etl"),
            new QueueConfig("users", QueueSettings.DEFAULT, List.of(), QueueSettings.DEFAULT.with(queue -> {
                queue.max = percent(25);
                queue.maxContainer = ResourceSpec.of(size(1, 1));
            })));

    private static SmallCluster cluster(PlacementRule... rules) {
        return new SmallCluster(new SchedulerConfig(ROOT, List.of(rules), ClusterSettings.DEFAULT));
    }

    private static AccessList list(String... entries) {
        return new AccessList(List.of(entries));
    }

    private static void assertRefused(int status, String words, Runnable call) {
        assertThatThrownBy(call::run)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.status()).isEqualTo(status));
    }

    @Test
    void aQueueIsCreatedFromTheTemplateAndGoesWhenItIsIdle() {
        SmallCluster cluster = cluster(SPECIFIED, OWN_QUEUE);
        cluster.node("n", size(8, 8));
        String path = cluster.scheduler.placement().place(BOB, null);
        assertThat(path).isEqualTo("root.users.bob_dot_b");
        assertRefused(
                400,
                "maxContainer of " + path,
                () -> cluster.scheduler.placement().checkSize(path, size(2, 1)));
        assertThat(cluster.scheduler.queues().get()).hasSize(4);

        AppId app = cluster.app(path, request(size(1, 1)), 8);
        assertThat(cluster.schedule()).hasSize(2);
        cluster.finish(app);
        assertThat(cluster.scheduler.queues().get()).hasSize(4);
    }

    @Test
    void askingForDefaultIsAskingForNothingIfRulesFollow() {
        assertThat(cluster(SPECIFIED, OWN_QUEUE).scheduler.placement().place(ALICE, "default"))
                .isEqualTo("root.users.alice");
        assertThat(cluster(SPECIFIED).scheduler.placement().place(ALICE, "default"))
                .isEqualTo("root.default");
    }

    @Test
    void anUnknownQueueFallsThroughToAnyRuleButTheDefault() {
        assertThat(cluster(SPECIFIED, OWN_QUEUE).scheduler.placement().place(ALICE, "typo"))
                .isEqualTo("root.users.alice");
        Scheduler plain = cluster(SPECIFIED, PlacementRule.of(Kind.QUEUE)).scheduler;
        assertRefused(
                400,
                "use one of: root.default, root.etl",
                () -> plain.placement().place(ALICE, "typo"));
        assertRefused(
                400,
                "use one of: root.a",
                () -> new SmallCluster(QueueConfig.of("a"))
                        .scheduler
                        .placement()
                        .place(ALICE, null));
    }

    @Test
    void theFirstRuleThatAppliesAndYieldsAQueueWins() {
        Scheduler scheduler = cluster(
                        new PlacementRule(Kind.QUEUE, list("carol"), "%user", "users.%primaryGroup", true),
                        PlacementRule.of(Kind.GROUP),
                        PlacementRule.of(Kind.SECONDARY_GROUP),
                        PlacementRule.of(Kind.REJECT))
                .scheduler;

        assertThat(scheduler.placement().place(new Submitter("carol", List.of("ops")), null))
                .isEqualTo("root.users.ops.carol");
        assertThat(scheduler.placement().place(ALICE, null)).isEqualTo("root.etl");
        assertRefused(403, "reject", () -> scheduler.placement().place(BOB, null));
    }

    @Test
    void aTemplatesKeysForLeavesPassThroughAParentThatIsCreatedOnTheWay() {
        SchedulerConfig config = SmallCluster.parse("""
                children: {policy: fifo, maxMasterShare: 0.1, userLimit: {minPercent: 25}, maxRunningApps: 5}
                placement: [{rule: user, parent: "%primaryGroup", create: true}]
                """);
        SmallCluster cluster = new SmallCluster(config);
        cluster.node("n", size(4, 4));
        AppId first = cluster.app("root.staff.alice", request(size(1, 1)), 4);
        AppId second = cluster.app("root.staff.bob", request(size(1, 1)), 4);
        cluster.schedule();

        assertThat(cluster.counts(first, second)).containsExactly(2, 2);
        cluster.scheduler.reconfigure(config);
        assertThat(cluster.queue("root.staff").policy()).isEqualTo("drf");
        assertThat(cluster.scheduler.queueDetails().get().get(2).settings())
                .isEqualTo(config.root().template().with(queue -> queue.maxRunningApps = null));
    }

    @Test
    void noQueueIsCreatedForASecondaryGroup() {
        PlacementRule byGroup = new PlacementRule(Kind.SECONDARY_GROUP, null, null, "users", true);

        assertThat(cluster(byGroup, OWN_QUEUE).scheduler.placement().place(ALICE, null))
                .isEqualTo("root.users.alice");
    }

    @Test
    void aFullPathFindsAQueueAnywhereButCreatesOneOnlyBelowTheRulesParent() {
        Scheduler scheduler = cluster(new PlacementRule(Kind.SPECIFIED, null, null, "users", true)).scheduler;

        assertThat(scheduler.placement().place(ALICE, "mine")).isEqualTo("root.users.mine");
        assertThat(scheduler.placement().place(ALICE, "root.users.mine")).isEqualTo("root.users.mine");
        assertThat(scheduler.placement().place(ALICE, "root.etl")).isEqualTo("root.etl");
        assertRefused(400, "does not exist", () -> scheduler.placement().place(ALICE, "root.users2"));
    }

    @Test
    void createdQueuesAreBoundedInNameDepthAndNumber() {
        SmallCluster cluster = cluster(new PlacementRule(Kind.SPECIFIED, null, null, null, true));
        Scheduler scheduler = cluster.scheduler;
        assertRefused(400, "cannot be created", () -> scheduler.placement().place(ALICE, "a..b"));
        assertRefused(
                400,
                "cannot be created",
                () -> scheduler.placement().place(ALICE, "a.".repeat(QueueConfig.MAX_DEPTH) + "b"));
        assertRefused(400, "does not exist", () -> scheduler.placement().place(ALICE, "etl.below"));
        for (int count = 4; count < QueueConfig.MAX_QUEUES; count++) {
            cluster.app(scheduler.placement().place(ALICE, "q" + count));
        }
        assertRefused(409, "only 10000 queues", () -> scheduler.placement().place(ALICE, "more"));
    }

    @Test
    void listsAreOredUpThePathAndAdministratorsMaySubmit() {
        QueueConfig team = QueueConfig.of("team", QueueConfig.of("ci").with(queue -> queue.submit = list("carol")))
                .with(queue -> queue.admin = list("@etl"));
        SmallCluster cluster = new SmallCluster(team, QueueConfig.of("default"));
        Scheduler scheduler = cluster.scheduler;
        AppId bobs = cluster.app(scheduler.placement().place(BOB, null));

        assertThat(scheduler.placement().place(new Submitter("carol", List.of()), "ci"))
                .isEqualTo("root.team.ci");
        assertThat(scheduler.placement().place(ALICE, "ci")).isEqualTo("root.team.ci");
        assertRefused(
                403,
                "bob.b may not submit to root.team.ci",
                () -> scheduler.placement().place(BOB, "ci"));
        assertThat(scheduler.placement().administers(ALICE, "root.team.ci")).isTrue();
        assertThat(scheduler.placement().administers(ALICE, "root.default")).isFalse();
        assertThat(scheduler.placement().placeMove(bobs, BOB, ALICE, "ci")).isEqualTo("root.team.ci");
        assertRefused(403, "may not submit", () -> scheduler.placement().placeMove(bobs, BOB, BOB, "ci"));
    }

    @Test
    void aStoppedOrFullQueueTakesNothingNew() {
        SmallCluster cluster = new SmallCluster(
                QueueConfig.of("old", QueueConfig.of("x")).with(queue -> queue.stopped = true),
                QueueConfig.of("team", QueueConfig.of("a"), QueueConfig.of("b")).with(queue -> queue.maxApps = 1));
        AppId app = cluster.app("a");

        assertRefused(
                409,
                "root.old.x is stopped",
                () -> cluster.scheduler.placement().place(ALICE, "x"));
        assertRefused(
                409,
                "root.old.x is stopped",
                () -> cluster.scheduler.placement().placeMove(app, ALICE, ALICE, "x"));
        assertRefused(
                409, "root.team is full", () -> cluster.scheduler.placement().place(ALICE, "b"));
        assertThat(cluster.scheduler.placement().placeMove(app, ALICE, ALICE, "b"))
                .isEqualTo("root.team.b");
    }

    @Test
    void afterARestartOnlyAQueueThatARuleCreatesIsOpenAgain() {
        SmallCluster cluster = cluster(SPECIFIED, new PlacementRule(Kind.USER, null, null, "home", true));
        cluster.app("root.home.alice");
        cluster.app("root.gone");

        assertThat(cluster.queue("root.home.alice").stopped()).isFalse();
        assertThat(cluster.queue("root.gone").stopped()).isTrue();
    }
}
