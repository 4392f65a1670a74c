package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import dev.heddle.bench.measure.Proc;
import dev.heddle.bench.measure.Round;
import dev.heddle.bench.measure.Schedule;
import dev.heddle.bench.measure.Sustained;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The method of each work. It does not know which system it is measuring. */
final class Trials {
    private static final int JOB_TASKS = 20;
    private static final int PAUSE_MS = 100;

    private final Rig rig;
    private final Length length;
    private final List<String> loadOverrides;

    /**
     * @param warmupSeconds of simulated load
     * @param settleSeconds how much longer it may last while the server's JIT is busy; grants get three times that
     * @param cycle the times of whole containers, as arguments of a {@link Schedule}
     * @param warmupLaunches single containers that a real node runs before it is measured
     * @param launches those of one round
     */
    record Length(
            int rounds,
            int roundSeconds,
            int warmupSeconds,
            int settleSeconds,
            String cycle,
            int warmupLaunches,
            int launches,
            int idleSeconds) {
        static final Length FULL = new Length(3, 4, 12, 48, "warmup=90 rounds=10 seconds=30", 40, 10, 8);
        /** Enough to see that everything runs, and too cold for figures. */
        static final Length SHORT = new Length(1, 2, 3, 0, "warmup=3 rounds=2 seconds=2", 2, 3, 1);
    }

    /** @param loadOverrides arguments of a {@link Schedule} that win over a work's own, for both systems */
    Trials(Rig rig, Length length, List<String> loadOverrides) {
        this.loadOverrides = loadOverrides;
        this.rig = rig;
        this.length = length;
    }

    Rounds run(Work work, Contender contender) throws IOException, InterruptedException {
        int settle = length.settleSeconds();
        return switch (work) {
            case CYCLE -> cycle(contender);
            case GRANTS -> load(work, contender, 3 * settle, "apps=100", "batch=200");
            case LATENCY -> load(work, contender, settle, "apps=10", "batch=1", "askMs=47");
            case HEARTBEAT -> load(work, contender, settle, "apps=0", "nodeMs=0");
            case LAUNCH -> launch(contender);
            case JOB -> job(contender);
            case IDLE -> idle(contender);
            case RESTART -> restart(contender);
        };
    }

    /** Its figures are those of all rounds together, since a median would hide the stalls of a store. */
    private Rounds cycle(Contender contender) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of((Schedule.CYCLE + " " + length.cycle()).split(" ")));
        arguments.addAll(loadOverrides);
        List<Round> measured = contender.load(Work.CYCLE, arguments);
        Sustained all = Sustained.of(measured);
        Rounds rounds = withDisturbances(measured);
        rounds.add(Figure.CONTAINERS, all.rate());
        rounds.add(Figure.SLOWEST_ROUND, all.slowest());
        rounds.add(Figure.FASTEST_ROUND, all.fastest());
        rounds.add(Figure.SERVER_CPU, all.serverMicros() + all.databaseMicros());
        rounds.add(Figure.DATABASE_CPU, all.databaseMicros());
        rounds.add(Figure.DRIVER_CPU, all.driverMicros());
        return rounds;
    }

    private static Rounds withDisturbances(List<Round> measured) {
        Rounds rounds = new Rounds();
        for (Round round : measured) {
            rounds.add(Figure.COMPILER_CORES, round.compilerCores());
            rounds.add(Figure.OTHER_CORES, round.otherCores());
        }
        return rounds;
    }

    private Rounds load(Work work, Contender contender, int settleSeconds, String... shape)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(shape));
        arguments.addAll(List.of("warmup=" + length.warmupSeconds(), "settle=" + settleSeconds));
        arguments.addAll(List.of("rounds=" + length.rounds(), "seconds=" + length.roundSeconds()));
        arguments.addAll(loadOverrides);
        List<Round> measured = contender.load(work, arguments);
        Rounds rounds = withDisturbances(measured);
        for (Round round : measured) {
            rounds.add(Figure.CONTAINERS, round.containersPerSecond());
            rounds.add(Figure.SERVER_CPU, round.serverMicros());
            rounds.add(Figure.P50, round.p50Ms());
            rounds.add(Figure.P99, round.p99Ms());
        }
        return rounds;
    }

    private Rounds launch(Contender contender) throws IOException, InterruptedException {
        Rounds rounds = new Rounds();
        try (Cluster cluster = contender.start()) {
            cluster.startNode();
            launch(cluster, length.warmupLaunches(), 0);
            for (int round = 0; round < length.rounds(); round++) {
                rounds.add(Figure.FIRST_INSTRUCTION, Rounds.median(launch(cluster, length.launches(), PAUSE_MS)));
            }
        }
        return rounds;
    }

    /** The milliseconds from each submission to its first instruction. */
    private List<Double> launch(Cluster cluster, int times, int pauseMs) throws IOException, InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            Thread.sleep(pauseMs);
            Launch launch = launch(cluster);
            millis.add(seconds(Duration.between(launch.submitted(), launch.running())) * 1000);
        }
        return millis;
    }

    private record Launch(Instant submitted, Instant running) {}

    /** The process itself reads the clock, so no polling interval enters the figure. */
    private Launch launch(Cluster cluster) throws IOException, InterruptedException {
        Path mark = rig.path("mark");
        Files.deleteIfExists(mark);
        Instant submitted = cluster.run("date +%s%N >" + mark);
        if (!Files.exists(mark)) {
            throw rig.failure("a container ended without running its command");
        }
        return new Launch(
                submitted,
                Instant.EPOCH.plusNanos(Long.parseLong(Files.readString(mark).strip())));
    }

    private Rounds job(Contender contender) throws IOException, InterruptedException {
        Rounds rounds = new Rounds();
        try (Cluster cluster = contender.start()) {
            cluster.startNode();
            launch(cluster, length.warmupLaunches(), 0);
            cluster.runJob(JOB_TASKS);
            for (int round = 0; round < length.rounds(); round++) {
                Thread.sleep(10 * PAUSE_MS);
                rounds.add(Figure.JOB_TIME, seconds(cluster.runJob(JOB_TASKS)) * 1000);
            }
        }
        return rounds;
    }

    private Rounds idle(Contender contender) throws IOException, InterruptedException {
        // The first start fills the page cache, and whatever a launcher keeps.
        try (Cluster cluster = contender.start()) {
            cluster.startNode();
        }
        Rounds rounds = new Rounds();
        for (int round = 0; round < length.rounds(); round++) {
            try (Cluster cluster = contender.start()) {
                cluster.startNode();
                Thread.sleep(length.idleSeconds() * 1000L);
                rounds.add(Figure.START_TIME, seconds(cluster.startTime()));
                rounds.add(Figure.SERVER_MEMORY, Proc.residentMb(cluster.serverPid()));
                rounds.add(Figure.NODE_MEMORY, Proc.residentMb(cluster.nodePid()));
            }
        }
        return rounds;
    }

    private Rounds restart(Contender contender) throws IOException, InterruptedException {
        Rounds rounds = new Rounds();
        try (Cluster cluster = contender.start()) {
            cluster.startNode();
            launch(cluster);
            for (int round = 0; round < length.rounds(); round++) {
                Instant killed = Instant.now();
                cluster.crashServer();
                rounds.add(
                        Figure.RECOVERY_TIME,
                        seconds(Duration.between(killed, launch(cluster).running())));
            }
        }
        return rounds;
    }

    private static double seconds(Duration duration) {
        return duration.toNanos() / 1e9;
    }
}
