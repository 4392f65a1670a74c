package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import dev.heddle.bench.measure.Proc;
import dev.heddle.bench.measure.Round;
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

    /**
     * @param warmupSeconds of simulated load
     * @param settleSeconds how much longer it may last while the server's JIT is busy; grants get three times that
     * @param warmupLaunches single containers that a real node runs before it is measured
     * @param launches those of one round
     */
    record Length(
            int rounds,
            int roundSeconds,
            int warmupSeconds,
            int settleSeconds,
            int warmupLaunches,
            int launches,
            int idleSeconds) {
        static final Length FULL = new Length(3, 4, 12, 48, 40, 10, 8);
        /** Enough to see that everything runs, and too cold for figures. */
        static final Length SHORT = new Length(1, 2, 3, 0, 2, 3, 1);
    }

    Trials(Rig rig, Length length) {
        this.rig = rig;
        this.length = length;
    }

    Rounds run(Work work, Contender contender) throws IOException, InterruptedException {
        int settle = length.settleSeconds();
        return switch (work) {
            case GRANTS -> load(contender, 3 * settle, "apps=100", "batch=200");
            case LATENCY -> load(contender, settle, "apps=10", "batch=1", "askMs=47");
            case HEARTBEAT -> load(contender, settle, "apps=0", "nodeMs=0");
            case LAUNCH -> launch(contender);
            case JOB -> job(contender);
            case IDLE -> idle(contender);
            case RESTART -> restart(contender);
        };
    }

    private Rounds load(Contender contender, int settleSeconds, String... shape)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(shape));
        arguments.addAll(List.of("warmup=" + length.warmupSeconds(), "settle=" + settleSeconds));
        arguments.addAll(List.of("rounds=" + length.rounds(), "seconds=" + length.roundSeconds()));
        List<Round> measured = contender.load(arguments);
        System.err.println(Round.HEADER);
        Rounds rounds = new Rounds();
        for (Round round : measured) {
            System.err.println(round.line());
            rounds.add(Figure.CONTAINERS, round.containersPerSecond());
            rounds.add(Figure.SERVER_CPU, round.serverMicros());
            rounds.add(Figure.P50, round.p50Ms());
            rounds.add(Figure.P99, round.p99Ms());
            rounds.add(Figure.COMPILER_CORES, round.compilerCores());
            rounds.add(Figure.OTHER_CORES, round.otherCores());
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
