package dev.heddle.bench;

import dev.heddle.bench.load.Fleet;
import dev.heddle.bench.load.SimulatedMaster;
import dev.heddle.bench.measure.Demand;
import dev.heddle.bench.measure.Loops;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Schedule;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Containers granted over the wire by a real server, to simulated masters on simulated nodes. It prints a line a round.
 * The arguments are those of {@link Schedule}, these two, and any settings for the server, which begin with {@code --}.
 *
 * <pre>
 * auth=false  whether the server demands tokens
 * jfr=        a file for a flight recording of the server during the rounds
 * </pre>
 */
public final class GrantsBenchmark {
    private GrantsBenchmark() {}

    public static void main(String[] args) throws Exception {
        Options options = new Options(
                Schedule.DEFAULTS + " auth=false jfr=",
                Arrays.stream(args).filter(a -> !a.startsWith("--")).toArray(String[]::new));
        String[] settings = Arrays.stream(args).filter(a -> a.startsWith("--")).toArray(String[]::new);
        Schedule schedule = new Schedule(options);
        Rig rig = new Rig();
        try (Server server = new Server(rig, options.flag("auth"), settings);
                Fleet fleet = new Fleet(server.port(), server.nodeToken(), shape(options));
                Loops loops = new Loops()) {
            rig.await("the nodes", fleet::isInService);
            List<Loops.Step> masters = new ArrayList<>();
            for (Demand demand : schedule.demands()) {
                masters.add(
                        new SimulatedMaster(server.port(), server.adminToken(), demand, options.number("amMs"))
                                ::allocate);
            }
            schedule.warmUp(server.pid(), loops, masters);

            String recording = options.text("jfr");
            if (!recording.isEmpty()) {
                server.jcmd("JFR.start", "name=rounds", "settings=profile");
            }
            schedule.printRounds(server.pid(), fleet.tally().heartbeats());
            if (!recording.isEmpty()) {
                server.jcmd(
                        "JFR.stop",
                        "name=rounds",
                        "filename=" + Path.of(recording).toAbsolutePath());
            }
        }
    }

    private static Fleet.Shape shape(Options options) {
        return new Fleet.Shape(
                options.number("nodes"),
                Schedule.NODE_SLOTS,
                options.number("connections"),
                Duration.ofMillis(options.number("nodeMs")),
                Duration.ZERO);
    }
}
