package dev.heddle.bench.versus;

import dev.heddle.bench.CycleBenchmark;
import dev.heddle.bench.GrantsBenchmark;
import dev.heddle.bench.Rig;
import dev.heddle.bench.measure.Round;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Heddle through its launcher, with every setting at its default.
 *
 * @param database the JDBC URL for a setup on PostgreSQL
 */
record Heddle(Rig rig, Setup setup, String database) implements Contender {

    @Override
    public String name() {
        return "Heddle (" + setup + ")";
    }

    @Override
    public List<Round> load(Work work, List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Rig.jdk("java"), "-cp", System.getProperty("java.class.path")));
        command.addAll(DRIVER_OPTIONS);
        if (work == Work.CYCLE) {
            command.addAll(List.of(CycleBenchmark.class.getName(), "jobs=" + setup.jobs));
            command.add("database=" + (setup.postgresql ? database : ""));
        } else {
            command.addAll(List.of(GrantsBenchmark.class.getName(), "auth=" + (setup == Setup.AUTH)));
        }
        command.addAll(arguments);
        return Contender.rounds(rig.run(new ProcessBuilder(command)));
    }

    @Override
    public Cluster start() throws IOException, InterruptedException {
        if (setup != Setup.DEFAULTS) {
            throw new IllegalStateException("only simulated load has the setup " + setup);
        }
        return new HeddleCluster(rig);
    }
}
