package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Schedule;
import dev.heddle.client.HeddleClient;

/**
 * The part of the {@link PinnedWork} that came with 0.2.0.
 *
 * @param resumed a job whose first try left a checkpoint, and whose second runs
 * @param sweep a held job with parameters, which comes after {@code resumed} and reads a finished job's output
 * @param service a running service
 * @param schedule one that is paused, so that it submits nothing on any date
 */
record PinnedPipeline(AppId resumed, AppId sweep, AppId service, Schedule schedule) {
    private static final String RESUMED = """
            tasks:
              - command: if [ -e state ]; then note $(cat state); hold; else echo saved > state; exit 1; fi
                checkpoint: [state]
                retries: 1
            """;
    private static final String SWEEP = """
            afterApps: [{id: %s}]
            tasks:
              - command: note "$WORD" $(cat inputs/report/0/out.txt)
                params: {WORD: [reed, "shed; 0.10"]}
                inputs: [{app: %s, group: %s, name: report}]
            """;
    private static final String SERVICE = "tasks: [{service: true, ports: [http], command: note up; hold}]";
    private static final String SCHEDULE = """
            {"name": "nightly", "cron": "0 2 * * *", "zone": "Europe/Berlin", "spec": {"tasks": [{"command": "true"}]}}""";

    static PinnedPipeline start(PinnedCluster cluster, Http user, AppId finished) {
        HeddleClient admin = cluster.admin();
        AppId resumed = DataRecorder.submit(user, RESUMED);
        String group = admin.groups(finished).toList().get(0).name();
        AppId sweep = DataRecorder.submit(user, SWEEP.formatted(resumed, finished, group));
        admin.hold(sweep);
        AppId service = DataRecorder.submit(user, SERVICE);
        String name = user.post("/schedules", SCHEDULE).as(Schedule.class).name();
        cluster.probe().awaitNotes(resumed, 1);
        cluster.probe().awaitNotes(service, 1);
        return new PinnedPipeline(resumed, sweep, service, admin.schedules().pause(PinnedCluster.USER, name));
    }

    /** Fails unless all of it carries on, and leaves nothing running. */
    void finish(PinnedCluster cluster) {
        HeddleClient admin = cluster.admin();
        assertThat(admin.schedules().list(PinnedCluster.USER).toList()).containsExactly(schedule);

        cluster.probe().letGo(resumed);
        assertThat(cluster.awaitEnd(resumed).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.probe().notes(resumed)).containsExactly("saved");

        assertThat(admin.why(sweep).reasons()).anyMatch(reason -> reason.code().equals("HELD"));
        admin.release(sweep);
        assertThat(cluster.awaitEnd(sweep).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.probe().notes(sweep)).containsExactlyInAnyOrder("reed WARP", "shed; 0.10 WARP");

        assertThat(cluster.probe().awaitNotes(service, 1)).containsExactly("up");
        admin.kill(service, null);
        assertThat(cluster.awaitEnd(service).state()).isEqualTo(Application.State.KILLED);
    }
}
