package dev.heddle.bench.versus;

import dev.heddle.bench.measure.Round;
import java.io.IOException;
import java.util.List;

/** One of the two systems, in one of its setups. Every call begins with a new server on an empty store. */
interface Contender {
    /** The load drivers' JVM, the same for both. */
    List<String> DRIVER_OPTIONS = List.of("-XX:+UseParallelGC", "-Xms512m", "-XX:CICompilerCount=6");

    /** Names the system and the setup, so that equal names give equal figures. */
    String name();

    /** Runs simulated nodes and masters in a JVM of their own, with the arguments of a {@code Schedule}. */
    List<Round> load(List<String> arguments) throws IOException, InterruptedException;

    /** Returns when the server has given its first answer. */
    Cluster start() throws IOException, InterruptedException;

    /** Reads what a load driver printed. */
    static List<Round> rounds(String output) {
        return output.lines().skip(1).map(Round::parse).toList();
    }
}
