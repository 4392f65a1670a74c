package dev.heddle.bench.versus;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** A real server, and one real node of 32 GiB and 32 vcores. */
interface Cluster extends AutoCloseable {

    /** From starting the server's process to its first answer about the cluster. */
    Duration startTime();

    /** Returns when the server lists the node as running. */
    void startNode() throws IOException, InterruptedException;

    long serverPid();

    long nodePid();

    /** Kills the server with {@code kill -9}, starts it on the same store, and returns when it answers. */
    void crashServer() throws IOException, InterruptedException;

    /** Runs a shell command in a container, to its end, and returns the moment just before it was submitted. */
    Instant run(String command) throws IOException, InterruptedException;

    /** From the submission of a job, each task of which is {@code true}, to its success. */
    Duration runJob(int tasks) throws IOException, InterruptedException;

    @Override
    void close();
}
