package dev.heddle.bench;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.TaskSpec;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;

/**
 * 100 and then 1,000 schedules that all tick in the same minute, each time on a new server without nodes. It times their
 * creation, the tick until its last submission is stored, the slowest other call meanwhile, a list, and a restart. The
 * arguments are other numbers of schedules, and settings of the server.
 */
public final class SchedulesBenchmark {
    private static final AppSpec SPEC = AppSpec.builder()
            .tasks(TaskSpec.builder("main", Launch.of(Command.shell("true"))).build())
            .build();

    private SchedulesBenchmark() {}

    public static void main(String[] args) throws Exception {
        String[] given = Server.withoutSettings(args);
        Rig rig = new Rig();
        System.out.println("schedules  create ms each  tick ms  tick ms each  slowest call ms  list ms  restart s");
        for (String count : given.length > 0 ? given : new String[] {"100", "1000"}) {
            try (Server server = new Server(rig, false, Server.settings(args))) {
                measure(server, Integer.parseInt(count));
            }
        }
        System.exit(0);
    }

    private static void measure(Server server, int count) throws IOException, InterruptedException {
        HeddleClient client = server.client();
        // Far enough ahead for the creation. The zone's offset makes that second a whole minute.
        Instant tick = Instant.now().plusMillis(10_000 + 50L * count).truncatedTo(ChronoUnit.SECONDS);
        ZoneOffset zone = ZoneOffset.ofTotalSeconds((int) -(tick.getEpochSecond() % 60));
        String cron = tick.atOffset(zone).getMinute() + " * * * *";
        long began = System.nanoTime();
        for (int i = 0; i < count; i++) {
            client.schedules().create(new ScheduleSpec("s" + i, cron, zone.getId(), false, SPEC));
        }
        double createMs = msSince(began) / count;
        client.cluster();
        check(Instant.now().isBefore(tick), "the creation was not done before the tick");
        Thread.sleep(Duration.between(Instant.now(), tick).toMillis());

        double slowestMs = 0;
        for (int accepted = 0; accepted < count; Thread.sleep(5)) {
            began = System.nanoTime();
            accepted = client.cluster().acceptedApps();
            slowestMs = Math.max(slowestMs, msSince(began));
            check(Instant.now().isBefore(tick.plusSeconds(60)), "the tick took over a minute");
        }
        long tickMs = Duration.between(tick, Instant.now()).toMillis();
        began = System.nanoTime();
        List<Schedule> before = client.schedules().list(null).toList();
        double listMs = msSince(began);

        server.kill();
        began = System.nanoTime();
        server.start();
        double restartSeconds = msSince(began) / 1000;
        check(before.stream().map(Schedule::lastAppId).allMatch(Objects::nonNull), "a schedule did not submit");
        check(client.schedules().list(null).toList().equals(before), "the restart changed a schedule");
        check(client.cluster().acceptedApps() == count, "the restart changed the number of applications");
        System.out.printf(
                "%9d  %14.1f  %7d  %12.2f  %15.0f  %7.0f  %9.1f%n",
                count, createMs, tickMs, (double) tickMs / count, slowestMs, listMs, restartSeconds);
    }

    private static double msSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
