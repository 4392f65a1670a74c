package dev.heddle.e2e.yarn;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.heddle.e2e.Sandbox;
import java.util.Map;
import java.util.function.Function;

/** What an agent must do with the files and logs of {@link StockFiles}, with Kerberos or without. */
final class SiteFileChecks {
    private SiteFileChecks() {}

    /** Before the agent starts. */
    static void rollEverySecond(SiteAgent agent) {
        agent.set("log-aggregation.roll-monitoring-interval-seconds", "1");
        agent.set("log-aggregation.roll-monitoring-interval-seconds.min", "1");
    }

    /** Returns what alice's program printed. {@code login} gives the variables of a user's program. */
    static String run(Sandbox sandbox, YarnCluster cluster, Function<String, Map<String, String>> login) {
        Function<String, String> as = user -> cluster.startStock(
                        login.apply(user),
                        StockFiles.class.getName(),
                        sandbox.path("").toString())
                .awaitExit()
                .output();
        String alice = as.apply("alice");
        String bob = as.apply("bob");
        assertSoftly(softly -> softly.assertThat(alice + bob)
                .containsPattern("(?m)^file: .*for alice")
                .containsPattern("(?m)^folder: .*for alice")
                .containsPattern("(?m)^public: .*for all")
                .containsPattern("not public: .*is not publicly accessible")
                .containsPattern("changed: .*changed on src filesystem")
                .containsPattern("cached for alice: .*Permission denied: user=bob")
                .containsPattern("shared: .*for all")
                .contains(
                        "while it runs: [part-one]",
                        "at its end: [at-the-end, part-one, part-two]",
                        "written by: alice",
                        "access: {VIEW_APP=bob}"));
        return alice;
    }
}
