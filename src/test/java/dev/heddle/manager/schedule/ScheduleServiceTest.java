package dev.heddle.manager.schedule;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Forecast;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.Launch;
import dev.heddle.api.Reason;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.TokenRequest;
import dev.heddle.dispatch.ManualTime;
import dev.heddle.json.Documents;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.forecast.DryRun;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.queuefile.QueueFile;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScheduleServiceTest {
    private static final Caller BOB = new Caller("bob", List.of(), false);
    private static final Caller ROOT = new Caller("root", List.of(), true);
    private static final Duration HOUR = Duration.ofHours(1);

    private final TestCluster cluster = new TestCluster();

    private Schedule create(Caller caller, String name, boolean overlap) {
        return create(
                caller,
                new ScheduleSpec(
                        name, "@hourly", null, overlap, job(tasks("a", 1)).build()));
    }

    private Schedule create(Caller caller, ScheduleSpec schedule) {
        Submission checked = Submission.of(caller, schedule.spec(), "", cluster.clock.millis());
        return cluster.call(cluster.rm.schedules().create(schedule, checked));
    }

    private Caller withNewToken(Role role, Duration ttl) {
        TokenRequest request = Documents.read(
                ("{user: alice, role: " + role + ", ttl: " + ttl.toHours() + "h}").getBytes(UTF_8), TokenRequest.class);
        String secret = cluster.call(cluster.rm.tokens().create(ROOT, request)).secret();
        return cluster.rm.tokens().credentials().bearerOf(secret, 0).orElseThrow();
    }

    private List<Schedule> list(Caller caller) {
        return cluster.call(cluster.rm.schedules().list(caller, null, null, 1000))
                .items();
    }

    private Schedule.Tick lastTick() {
        return list(ALICE).get(0).lastTick();
    }

    private void applyQueues(String yaml) {
        cluster.call(cluster.rm.admin().applyQueueFile(ROOT, QueueFile.parse(yaml.getBytes(UTF_8)), false));
    }

    @Test
    void eachTickSubmitsOnceAsTheOwnerWhateverTheRestarts() {
        create(ALICE, "report", true);

        for (int i = 0; i < 18; i++) {
            cluster.leap(Duration.ofMinutes(10));
            cluster.restart();
        }

        assertThat(cluster.store.apps.values()).hasSize(3).map(AppRecord::app).allSatisfy(app -> {
            assertThat(app.user()).isEqualTo("alice");
            assertThat(app.tags()).containsExactly("schedule:report");
            assertThat(app.submittedAt()).isEqualTo(app.submittedAt().truncatedTo(ChronoUnit.HOURS));
        });
    }

    @Test
    void aTickThatWasNotStoredAndThoseMissedSinceAreMadeUpOnce() {
        Instant due = create(ALICE, "report", true).nextAt();
        ManualTime.advance(cluster.dispatcher, HOUR);
        cluster.clock.advanceTo(cluster.clock.millis() + HOUR.multipliedBy(5).toMillis());

        cluster.restart();
        cluster.leap(Duration.ofSeconds(5));

        assertThat(cluster.store.apps).hasSize(1);
        assertThat(lastTick().message()).isEqualTo("for the ticks missed since " + due);
    }

    @Test
    void aClockThatStepsBackRepeatsNoTickAndOneThatStepsAheadIsFollowed() {
        create(ALICE, "report", true);
        cluster.leap(HOUR);

        cluster.clock.stepWallTime(HOUR.negated());
        cluster.leap(HOUR);
        assertThat(cluster.store.apps).hasSize(1);
        cluster.clock.stepWallTime(HOUR);
        cluster.leap(Duration.ofSeconds(30));
        assertThat(cluster.store.apps).hasSize(2);
    }

    @Test
    void noneIsSubmittedWhileTheLastIsLive() {
        create(ALICE, "report", false);
        cluster.leap(HOUR);
        cluster.restart();

        cluster.leap(HOUR);

        assertThat(lastTick().outcome()).isEqualTo(Schedule.Outcome.SKIPPED);
        cluster.kill(list(ALICE).get(0).lastAppId());
        cluster.leap(HOUR);
        assertThat(cluster.store.apps).hasSize(2);
    }

    @Test
    void aPauseIsNotMadeUpAndADeletedScheduleStaysDeleted() {
        create(ALICE, "report", true);
        cluster.call(cluster.rm.schedules().setPaused(ALICE, null, "report", true));
        cluster.restart();
        cluster.leap(HOUR.multipliedBy(3));
        cluster.call(cluster.rm.schedules().setPaused(ALICE, null, "report", false));
        cluster.leap(HOUR);
        cluster.call(cluster.rm.schedules().delete(ALICE, null, "report"));
        cluster.restart();
        cluster.leap(HOUR);

        assertThat(cluster.store.apps).hasSize(1);
        assertThat(list(ROOT)).isEmpty();
    }

    @Test
    void theQueuesRulesHoldAtEachTickAndARefusalIsShown() {
        create(ALICE, "report", true);
        applyQueues("queues: [{name: default, stopped: true}]");

        cluster.leap(HOUR);

        assertThat(lastTick().outcome()).isEqualTo(Schedule.Outcome.REFUSED);
        assertThat(lastTick().message()).contains("root.default", "stopped");
        assertThatThrownBy(() -> create(ALICE, "other", true)).hasMessageContaining("stopped");
        applyQueues("queues: [default]");
        cluster.leap(HOUR);
        assertThat(cluster.store.apps).hasSize(1);
    }

    @Test
    void eachUserHasNamesOfTheirOwnAndOnlyAnAdminReachesAnothers() {
        create(ALICE, "report", true);
        create(BOB, "report", true);

        assertThat(list(BOB)).extracting(Schedule::user).containsExactly("bob");
        assertThat(list(ROOT)).hasSize(2);
        assertThatThrownBy(() -> create(BOB, "report", true)).hasMessageContaining("already");
        assertThatThrownBy(() -> cluster.rm.schedules().list(BOB, "alice", null, 1))
                .hasMessageContaining("administrator");
        assertThatThrownBy(() -> cluster.rm.schedules().delete(BOB, "alice", "report"))
                .hasMessageContaining("administrator");
        assertThatThrownBy(() -> cluster.rm.schedules().delete(ROOT, null, "report"))
                .hasMessageEndingWith("name its owner with --user");
        cluster.call(cluster.rm.schedules().delete(ROOT, "alice", "report"));
        assertThat(list(ALICE)).isEmpty();
        assertThatThrownBy(() -> cluster.rm.schedules().delete(ALICE, null, "report"))
                .hasMessage("alice has no schedule named \"report\"");
    }

    @Test
    void aUsersSchedulesAreBoundedAndAllOfThemTick() {
        IntStream.range(0, ScheduleService.MAX_OF_USER).forEach(number -> create(ALICE, "s" + number, false));
        Launch bulky = Launch.of(Command.shell("x".repeat((int) ScheduleService.MAX_BYTES_OF_USER)));
        ScheduleSpec large = new ScheduleSpec(
                "large", "@daily", null, false, job(tasks("a", 1).launch(bulky)).build());

        assertThatThrownBy(() -> create(ALICE, "more", false)).hasMessageContaining("the most allowed");
        assertThatThrownBy(() -> create(BOB, large)).hasMessageContaining("may have 4096 KiB");
        cluster.leap(HOUR);
        assertThat(cluster.store.apps).hasSize(ScheduleService.MAX_OF_USER);
    }

    @Test
    void theEndOfAJobThatTheSpecWaitsForIsKnownToEveryLaterTick() {
        AppId awaited = cluster.submit(job(tasks("setup", 1))).id();
        for (AppDependency.On on : List.of(AppDependency.On.FAILURE, AppDependency.On.SUCCESS)) {
            AppSpec spec = job(tasks("a", 1))
                    .afterApps(List.of(new AppDependency(awaited, on)))
                    .build();
            create(ALICE, new ScheduleSpec(on.name(), "@hourly", null, true, spec));
        }
        cluster.leap(HOUR);
        assertThat(cluster.why(list(ALICE).get(0).lastAppId()))
                .extracting(Reason::code)
                .contains("AFTER_APP");

        cluster.restart();
        cluster.kill(awaited);
        cluster.restart();
        cluster.leap(HOUR);

        assertThat(cluster.why(list(ALICE).get(0).lastAppId()))
                .extracting(Reason::code)
                .doesNotContain("AFTER_APP");
        assertThat(lastTick().outcome()).isEqualTo(Schedule.Outcome.SUBMITTED);
        assertThat(list(ALICE).get(1).lastTick().message())
                .contains("can never start", awaited + ", which it waits for, ended as KILLED");
    }

    @Test
    void revokingATokenPausesWhatWasMadeWithItUntilItsOwnerResumesThat() {
        Caller leaked = withNewToken(Role.USER, HOUR.multipliedBy(9));
        Caller other = withNewToken(Role.USER, HOUR.multipliedBy(9));
        create(leaked, "a", true);
        create(other, "b", true);
        cluster.restart();

        cluster.call(cluster.rm.tokens().revoke(ROOT, leaked.tokenId()));
        cluster.restart();
        cluster.leap(HOUR);

        assertThat(list(ALICE)).extracting(Schedule::paused).containsExactly(true, false);
        assertThat(lastTick().message()).contains(leaked.tokenId() + " was revoked");
        assertThat(cluster.store.apps).hasSize(1);
        cluster.call(cluster.rm.schedules().setPaused(other, null, "a", false));
        cluster.call(cluster.rm.tokens().revoke(ROOT, other.tokenId()));
        assertThat(list(ALICE)).extracting(Schedule::paused).containsExactly(true, true);
    }

    @Test
    void aScheduleOutlivesItsTokenOnlyWhileItsOwnerHasAnotherThatMaySubmit() {
        create(withNewToken(Role.USER, HOUR), "report", true);
        withNewToken(Role.VIEWER, HOUR.multipliedBy(9));
        cluster.leap(HOUR.multipliedBy(2));
        assertThat(lastTick().message()).contains("alice has no valid token");

        Caller renewed = withNewToken(Role.USER, HOUR.multipliedBy(9));
        cluster.leap(HOUR);
        assertThat(lastTick().outcome()).isEqualTo(Schedule.Outcome.SUBMITTED);

        cluster.call(cluster.rm.tokens().revoke(ROOT, renewed.tokenId()));
        cluster.leap(HOUR);
        assertThat(lastTick().outcome()).isEqualTo(Schedule.Outcome.REFUSED);
    }

    @Test
    void aDryRunFiresNoSchedule() {
        cluster.node("n1", 4);
        applyQueues("queues: [prod, default]");
        cluster.run(job(tasks("greedy", 4)));
        AppId urgent = cluster.run(job(tasks("urgent", 1)).queue("prod"));
        AppSpec spec = job(tasks("a", 1)).queue("prod").build();
        create(ALICE, new ScheduleSpec("often", "* * * * *", null, true, spec));
        QueueFile file = QueueFile.parse(
                "queues: [{name: prod, min: 50%, preemption: {belowMinFor: 5m}}, default]".getBytes(UTF_8));

        Forecast forecast =
                DryRun.forecast(cluster.call(cluster.rm.views().image()), file, () -> 0, Duration.ofSeconds(1));

        assertThat(forecast.complete()).isTrue();
        assertThat(forecast.preemptions()).hasSize(1);
        assertThat(forecast.starts()).singleElement().asString().contains(urgent.toString());
    }
}
