package dev.heddle.bench;

import dev.heddle.bench.load.Fleet;
import dev.heddle.bench.load.ReleasingMaster;
import dev.heddle.bench.measure.Cores;
import dev.heddle.bench.measure.Demand;
import dev.heddle.bench.measure.Loops;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Schedule;
import java.util.ArrayList;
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
        Options options = new Options(Schedule.DEFAULTS + " auth=false jfr=", Server.withoutSettings(args));
        Schedule schedule = new Schedule(options);
        Rig rig = new Rig();
        try (Server server = new Server(rig, options.flag("auth"), Server.settings(args));
                Fleet fleet = new Fleet(
                        server.port(), server.nodeToken(), Fleet.Shape.of(options, options.number("connections")));
                Loops loops = new Loops()) {
            rig.await("the nodes", fleet::isInService);
            List<Loops.Step> masters = new ArrayList<>();
            for (Demand demand : schedule.demands()) {
                masters.add(new ReleasingMaster(server.port(), server.adminToken(), demand, options.number("amMs")));
            }
            schedule.warmUp(server.pid(), loops, masters);
            server.startRecording(options.text("jfr"));
            schedule.printRounds(server.pid(), Cores.EMBEDDED, fleet.tally().heartbeats());
            server.stopRecording(options.text("jfr"));
        }
    }
}
