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
    List<Round> load(Work work, List<String> arguments) throws IOException, InterruptedException;

    /** Returns when the server has given its first answer. */
    Cluster start() throws IOException, InterruptedException;

    /** Shows what a load driver printed, and reads its table, which ends at an empty line. */
    static List<Round> rounds(String output) {
        List<Round> rounds = output.lines()
                .skip(1)
                .takeWhile(line -> !line.isEmpty())
                .map(Round::parse)
                .toList();
        System.err.print(output);
        return rounds;
    }
}
