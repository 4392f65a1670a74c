package dev.heddle.manager.renewal;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.renewal.TestIssuers.NAME_NODE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Reason;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TokenRenewalTest {
    private static final String OTHER = "kms1:9600";

    private final TestCluster cluster = new TestCluster();
    private final TestIssuers issuers = new TestIssuers(cluster.clock);
    private final Queue<Runnable> calls = new ArrayDeque<>();
    private final Map<AppId, String> forNodeManagers = new HashMap<>();
    private Duration keepAfterEnd = Duration.ZERO;
    private int interrupted;
    private boolean alwaysCancel;
    private Duration replaceBefore;

    @Test
    void aTokenIsRenewedUntilItsLastDayAcrossARestartAndAnOutage() {
        start();
        String token = hdfs();
        AppId id = submit(token);
        pass(ofDays(2));
        restart();
        pass(ofHours(11));
        issuers.down.add(NAME_NODE);
        pass(ofHours(9));
        assertThat(cluster.app(id).diagnostics())
                .isEqualTo("the server cannot renew its HDFS_DELEGATION_TOKEN for nn1:8020: Connection refused");
        assertThat(codes(id)).contains("TOKEN_RENEWAL");
        assertThat(cluster.store.events.values())
                .filteredOn(each -> each.event().type().equals("TOKEN_FAILED"))
                .hasSize(1);

        issuers.down.clear();
        pass(ofDays(4));
        assertThat(issuers.isGood(token)).isTrue();
        pass(ofDays(2));
        assertThat(issuers.renewed).hasSizeLessThan(16);
        assertThat(cluster.app(id).diagnostics()).isEmpty();
    }

    @Test
    void aSharedTokenIsCancelledAfterItsLastApplicationAndOnlyOnceThatEndIsStored() {
        start();
        String token = hdfs();
        AppId first = submit(token);
        AppId second = submit(token);
        cluster.kill(first);
        pass(ofDays(2));
        assertThat(issuers.isGood(token)).isTrue();

        var unused = cluster.rm.clients().kill(TestCluster.ALICE, second, null);
        cluster.dispatcher.runDueTimers();
        assertThat(calls).isEmpty();
        pass(ofMinutes(1));
        assertThat(issuers.cancelled).containsExactly(token);
    }

    @Test
    void aTokenIsKeptIfAnyOfItsApplicationsSaysSoUnlessTheSiteAlwaysCancels() {
        for (boolean always : List.of(false, true)) {
            alwaysCancel = always;
            restart();
            String token = hdfs();
            AppId keeper = submit(spec(token).yarn(new YarnOptions(Map.of(), null, null, true)));
            AppId other = submit(token);
            cluster.kill(keeper);
            cluster.kill(other);
            pass(ofMinutes(1));
            assertThat(issuers.isGood(token)).isEqualTo(!always);
            pass(ofDays(1));
            assertThat(issuers.isGood(token)).isFalse();
        }
    }

    @Test
    void tokensOutliveTheirApplicationWhileItsLogsAreAggregated() {
        keepAfterEnd = ofMinutes(10);
        start();
        String token = hdfs();
        AppId id = submit(token);
        cluster.kill(id);
        pass(ofMinutes(9));
        cluster.rm.renewal().keepAlive(List.of(id));
        pass(ofMinutes(9));
        assertThat(issuers.cancelled).isEmpty();
        pass(ofMinutes(2));
        assertThat(issuers.cancelled).containsExactly(token);
    }

    @Test
    void aRefusedTokenFailsANewApplicationAndIsNotCancelled() {
        TestNode node = cluster.node("n1", 4);
        start();
        String good = hdfs();
        String bad = issuers.issue("kms-dt", OTHER, true);
        issuers.revoke(bad);
        AppId id = submit(good, bad);
        cluster.heartbeats();
        pass(ofMinutes(1));

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FAILED);
        assertThat(cluster.app(id).diagnostics())
                .isEqualTo("the server cannot renew its kms-dt for kms1:9600: the token is not known");
        assertThat(node.started).isEmpty();
        assertThat(issuers.cancelled).containsExactly(good);
    }

    @Test
    void aTokenThatTheServerHasNoClientForIsReportedAndHoldsNothingUp() {
        TestNode node = cluster.node("n1", 4);
        start();
        AppId id = submit(issuers.issue("WEBHDFS delegation", "webhdfs1:9870", true));
        cluster.heartbeats();

        assertThat(node.started).hasSize(1);
        assertThat(cluster.app(id).diagnostics()).endsWith("webhdfs1:9870: it lacks a class");
    }

    @Test
    void aTokenWithoutARenewerIsLeftAlone() {
        start();
        cluster.kill(submit(issuers.issue(RenewableToken.HDFS, NAME_NODE, false)));
        pass(ofMinutes(1));

        assertThat(issuers.renewed).isEmpty();
        assertThat(issuers.cancelled).isEmpty();
    }

    @Test
    void aServiceThatHangsHoldsUpOnlyItsOwnApplications() {
        TestNode node = cluster.node("n1", 64);
        start();
        List<AppId> stuck =
                Stream.generate(() -> cluster.run(spec(hdfs()))).limit(20).toList();
        List<Runnable> hanging = new ArrayList<>(calls);
        calls.clear();
        assertThat(hanging).hasSizeBetween(1, IssuerCalls.PER_SERVICE);

        AppId other = submit(issuers.issue("kms-dt", OTHER, true));
        cluster.heartbeats();
        assertThat(node.started).extracting(start -> start.containerId().app()).containsExactly(other);
        assertThat(cluster.why(stuck.get(0)))
                .extracting(Reason::message)
                .containsExactly(
                        "the server is waiting for an answer, to renew its HDFS_DELEGATION_TOKEN for nn1:8020");

        cluster.advance(ofSeconds(60));
        assertThat(interrupted).isEqualTo(hanging.size());
        assertThat(cluster.app(stuck.get(0)).diagnostics()).endsWith("nn1:8020: no answer within 1m");
        cluster.advance(ofSeconds(1));
        answer();
        cluster.heartbeats();
        assertThat(node.started).hasSize(21);
    }

    @Test
    void aNewApplicationFailsOnceItsServiceHasBeenDownForTooLong() {
        start();
        issuers.down.add(NAME_NODE);
        AppId id = submit(hdfs());
        pass(ofMinutes(10));
        assertThat(codes(id)).containsExactly("TOKEN_RENEWAL");
        pass(ofSeconds(70));
        assertThat(cluster.store.apps.get(id).app().diagnostics()).startsWith("after 11m, the server cannot renew");
    }

    @Test
    void aLongApplicationGetsNewTokensBeforeItsOwnRunOutAndAgainAfterARestart() {
        replaceBefore = ofHours(3);
        start();
        AppId id = submit(hdfs());
        pass(ofDays(7).minusHours(4));
        assertThat(forNodeManagers).isEmpty();
        for (int hour = 0; hour < 16 * 24; hour += 2) {
            pass(ofHours(2));
            assertThat(issuers.isGood(onlyToken(forNodeManagers.get(id)))).isTrue();
        }
        restart();
        pass(ofSeconds(1));
        String last = onlyToken(forNodeManagers.get(id));
        assertThat(cluster.app(id).diagnostics()).isEmpty();

        cluster.kill(id);
        pass(ofMinutes(1));
        assertThat(issuers.cancelled).containsExactly(last);
        assertThat(forNodeManagers).isEmpty();
    }

    @Test
    void anApplicationWithoutAnHdfsTokenStartsOnlyWithOneThatItsAgentHas() {
        replaceBefore = ofHours(3);
        TestNode node = cluster.node("n1", 4);
        TestNode unused = cluster.node("n2", 0);
        start();
        AppId id = cluster.run(spec());
        assertThat(node.started).isEmpty();
        answer();
        cluster.heartbeats();
        assertThat(node.started).hasSize(1);
        assertThat(issuers.isGood(onlyToken(node.systemCredentials.get(id)))).isTrue();
        assertThat(unused.systemCredentials).isEmpty();

        issuers.allowsProxy = false;
        assertThat(cluster.app(submit()).diagnostics())
                .isEqualTo(
                        "the server cannot get its user's tokens from nn1:8020: rm is not allowed to impersonate alice");
    }

    @Test
    void tooManyTokensAreRefused() {
        start();
        String[] tokens = Stream.generate(this::hdfs).limit(101).toArray(String[]::new);

        assertThatThrownBy(() -> submit(tokens)).hasMessageContaining("101 delegation tokens");
    }

    private void start() {
        RenewalSettings settings = new RenewalSettings(
                ofMinutes(1), ofMinutes(1), ofMinutes(11), keepAfterEnd, alwaysCancel, replaceBefore);
        cluster.rm.renewal().start(issuers, settings, this::enqueue, (app, tokenFile) -> {
            forNodeManagers.compute(app, (same, before) -> tokenFile);
        });
    }

    private <T> Runnable enqueue(Callable<T> call, Consumer<T> answered, Consumer<Exception> failed) {
        calls.add(() -> {
            T result;
            try {
                result = call.call();
            } catch (Exception e) {
                failed.accept(e);
                return;
            }
            answered.accept(result);
        });
        return () -> interrupted++;
    }

    private void restart() {
        calls.clear();
        forNodeManagers.clear();
        cluster.restart();
        start();
    }

    private String hdfs() {
        return issuers.issue(RenewableToken.HDFS, NAME_NODE, true);
    }

    private static AppSpec.Builder spec(String... tokens) {
        Launch launch = Launch.of(Command.shell("lead"))
                .withDialect(Launch.Dialect.YARN)
                .withCredentials(TestIssuers.file(tokens));
        return AppSpec.builder().master(MasterSpec.of(launch, SLOT)).yarn(YarnOptions.NONE);
    }

    private AppId submit(String... tokens) {
        return submit(spec(tokens));
    }

    private AppId submit(AppSpec.Builder spec) {
        AppId id = cluster.submit(spec).id();
        answer();
        return id;
    }

    private void answer() {
        while (!calls.isEmpty()) {
            calls.remove().run();
            cluster.dispatcher.drain();
        }
        cluster.commit();
    }

    /** Goes from timer to timer, and answers each call at once. */
    private void pass(Duration time) {
        long endMs = cluster.dispatcher.nowMs() + time.toMillis();
        answer();
        while (cluster.dispatcher.nowMs() < endMs) {
            long nextMs = Math.min(endMs, cluster.dispatcher.nextDeadlineMs());
            cluster.leap(Duration.ofMillis(Math.max(1, nextMs - cluster.dispatcher.nowMs())));
            answer();
        }
    }

    private List<String> codes(AppId id) {
        return cluster.why(id).stream().map(Reason::code).toList();
    }

    private String onlyToken(String tokenFile) {
        return issuers.read(tokenFile).get(0).id();
    }
}
