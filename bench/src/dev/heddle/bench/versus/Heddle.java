package dev.heddle.bench.versus;

import dev.heddle.bench.GrantsBenchmark;
import dev.heddle.bench.Rig;
import dev.heddle.bench.measure.Round;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Heddle through its launcher, with every setting at its default. */
record Heddle(Rig rig, boolean auth) implements Contender {

    @Override
    public String name() {
        return auth ? "Heddle with authentication" : "Heddle";
    }

    @Override
    public List<Round> load(List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Rig.jdk("java"), "-cp", System.getProperty("java.class.path")));
        command.addAll(DRIVER_OPTIONS);
        command.addAll(List.of(GrantsBenchmark.class.getName(), "auth=" + auth));
        command.addAll(arguments);
        return Contender.rounds(rig.run(new ProcessBuilder(command)));
    }

    @Override
    public Cluster start() throws IOException, InterruptedException {
        if (auth) {
            throw new IllegalStateException("only simulated nodes and masters bring tokens");
        }
        return new HeddleCluster(rig);
    }
}
