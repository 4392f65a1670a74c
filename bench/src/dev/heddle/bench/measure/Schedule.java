package dev.heddle.bench.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * The course of a run of load, the same for Heddle and for YARN.
 *
 * <pre>
 * nodes=1000      simulated nodes
 * slots=64        a node's size, in GiB and in vcores
 * nodeMs=1000     a node's heartbeat interval; 0 is as fast as possible
 * connections=32  how many the nodes share
 * apps=100        masters; with 0, the server's CPU is divided by the heartbeats
 * batch=200       containers in an ask
 * askMs=0         the least time between a master's asks; 0 saturates the server
 * amMs=100        how long a master waits for the rest of a batch before it calls again
 * warmup=30       seconds before the first round
 * settle=0        the most seconds by which the warm-up is extended while the server's JIT is busy
 * rounds=3        how many rounds
 * seconds=5       the length of one
 * </pre>
 */
public final class Schedule {
    public static final String DEFAULTS = """
            nodes=1000 slots=64 nodeMs=1000 connections=32 apps=100 batch=200 askMs=0 amMs=100
            warmup=30 settle=0 rounds=3 seconds=5
            """;

    /**
     * What differs for containers that live a whole life. A master then keeps a batch asked for or running, and calls every
     * {@code amMs}. A life takes at most three heartbeats and two calls, so these allow over 100,000 containers a second.
     */
    public static final String CYCLE = "nodes=200 slots=256 nodeMs=120 apps=20 batch=2560 amMs=50";

    private static final int SETTLE_STEP_SECONDS = 4;
    private static final double SETTLED_COMPILER_CORES = 0.05;

    private final Options options;
    private final Latencies grants = new Latencies();
    private final LongAdder containers = new LongAdder();
    private final List<Demand> demands = new ArrayList<>();

    public Schedule(Options options) {
        this.options = options;
        for (int i = 0; i < options.number("apps"); i++) {
            demands.add(new Demand(options.number("batch"), grants, containers));
        }
    }

    /** One for each master. */
    public List<Demand> demands() {
        return demands;
    }

    /** What a round's rate counts. A {@link Demand} adds its grants; a load of whole lives adds their ends instead. */
    public LongAdder containers() {
        return containers;
    }

    /** Starts the masters. They ask flat out for the first two thirds, since a light load would leave the code cold. */
    public void warmUp(long serverPid, Loops loops, List<Loops.Step> masters) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < masters.size(); i++) {
            loops.start("master-" + i, start + share("amMs", i), masters.get(i));
        }
        long thirdMs = options.number("warmup") * 1000L / 3;
        Thread.sleep(2 * thirdMs);
        awaitCompiler(serverPid);
        for (int i = 0; i < demands.size(); i++) {
            demands.get(i).pace(options.number("askMs") * 1_000_000L, start + share("askMs", i));
        }
        Thread.sleep(thirdMs);
    }

    /** On two saturated cores, compiling a server can take minutes, and its speed grows several times meanwhile. */
    private void awaitCompiler(long serverPid) throws InterruptedException {
        for (int waited = 0; waited < options.number("settle"); waited += SETTLE_STEP_SECONDS) {
            var before = Proc.compilerCpuSeconds(serverPid);
            Thread.sleep(SETTLE_STEP_SECONDS * 1000L);
            if (Proc.compilerCpuSecondsSince(before, serverPid) < SETTLED_COMPILER_CORES * SETTLE_STEP_SECONDS) {
                return;
            }
        }
    }

    /** Spreads the masters evenly over an interval; in nanoseconds. */
    private long share(String interval, int master) {
        return options.number(interval) * 1_000_000L * master / demands.size();
    }

    /** @param databasePid as for {@link Cores#mark(long, long)} */
    public List<Round> printRounds(long serverPid, long databasePid, Latencies heartbeats) throws InterruptedException {
        System.out.println(Round.HEADER);
        List<Round> rounds = new ArrayList<>();
        for (int i = 0; i < options.number("rounds"); i++) {
            Round round =
                    Round.measure(serverPid, databasePid, options.number("seconds"), containers, grants, heartbeats);
            System.out.println(round.line());
            rounds.add(round);
        }
        return rounds;
    }
}
