package dev.heddle.bench;

import dev.heddle.bench.measure.Options;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Processes started by the launcher, and a temporary folder. Both are gone when the benchmark exits. */
public final class Rig {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final long POLL_MS = 20;
    private static final int LOG_TAIL_CHARS = 10_000;

    private final Path folder;
    private final List<Process> started = new CopyOnWriteArrayList<>();
    private final List<String> javaOptions = new ArrayList<>();
    private final List<Runnable> lastSteps = new CopyOnWriteArrayList<>();
    private String jar = "";

    public Rig() throws IOException {
        folder = Files.createTempDirectory("heddle-bench-");
        Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));
    }

    public Path path(String name) {
        return folder.resolve(name);
    }

    /** The launcher execs Java, so the process is Heddle itself. */
    public Process heddle(String... words) throws IOException {
        List<String> command = new ArrayList<>(List.of("./heddle"));
        command.addAll(List.of(words));
        ProcessBuilder launcher = new ProcessBuilder(command);
        javaOptions.forEach(option -> launcher.environment().merge("HEDDLE_JAVA_OPTS", option, (a, b) -> a + " " + b));
        if (!jar.isEmpty()) {
            launcher.environment().put("HEDDLE_JAR", jar);
        }
        return start(launcher);
    }

    /** For every {@link #heddle} from now on. */
    public void addJavaOption(String option) {
        javaOptions.add(option);
    }

    /** Applies the options {@code jar} and {@code jvm}, where they are not empty, to every {@link #heddle} from now on. */
    void launchAs(Options options) {
        jar = options.text("jar");
        addJavaOption(options.text("jvm"));
    }

    /** Runs when the benchmark exits, after its processes have ended. */
    void atExit(Runnable step) {
        lastSteps.add(step);
    }

    public Process start(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(path("log").toFile()))
                .start();
        started.add(0, process);
        return process;
    }

    /** Runs a command to its end, and returns what it printed. Its errors go to the log. */
    public String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectError(
                        ProcessBuilder.Redirect.appendTo(path("log").toFile()))
                .start();
        started.add(0, process);
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        int exitCode = process.waitFor();
        disown(process);
        if (exitCode != 0) {
            throw failure(command.command() + " exited with " + exitCode + "\n" + text);
        }
        return text;
    }

    /** Its exit is no longer a failure, and its end is the caller's job. */
    public void disown(Process process) {
        started.remove(process);
    }

    /** {@code SIGTERM}, and waits for its end. */
    public void stop(Process process) {
        started.remove(process);
        process.destroy();
        process.onExit().join();
    }

    /** {@code kill -9}. */
    public void kill(Process process) {
        started.remove(process);
        process.destroyForcibly().onExit().join();
    }

    public void await(URI url, String text) throws IOException, InterruptedException {
        await(url.toString(), () -> get(url).contains(text));
    }

    /** Fails as soon as any process has exited. */
    public void await(String what, BooleanSupplier isThere) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!isThere.getAsBoolean()) {
            if (Instant.now().isAfter(deadline) || !started.stream().allMatch(Process::isAlive)) {
                throw failure(what + " did not come up");
            }
            Thread.sleep(POLL_MS);
        }
    }

    public IllegalStateException failure(String what) throws IOException {
        String log = new String(Files.readAllBytes(path("log")), StandardCharsets.UTF_8);
        return new IllegalStateException(what + ":\n" + log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS)));
    }

    /** Empty if nothing answers, or the answer is a refusal. */
    public static String get(URI url) {
        try (InputStream body = url.toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    /** As {@link #run}, for a tool whose errors belong on the terminal. */
    public static String output(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command.command() + " exited with " + process.exitValue() + ":\n" + text);
        }
        return text;
    }

    /** A program of the JDK that runs the benchmark, such as {@code javac}. */
    public static String jdk(String program) {
        return Path.of(System.getProperty("java.home"), "bin", program).toString();
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private void cleanUp() {
        for (Process process : started) {
            // Containers outlive their agent.
            List<ProcessHandle> offspring = process.descendants().toList();
            stop(process);
            offspring.forEach(ProcessHandle::destroyForcibly);
        }
        lastSteps.forEach(Runnable::run);
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            System.err.println("cannot remove " + folder + ": " + e);
        }
    }
}
