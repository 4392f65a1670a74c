package dev.heddle.bench;

import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** A server on a free port of loopback, started by the launcher on a folder of its own. */
public final class Server implements AutoCloseable {
    private final Rig rig;
    private final int port = Rig.freePort();
    private final Path dataDir;
    private final String adminToken;
    private final String nodeToken;
    private final List<String> words = new ArrayList<>();
    private Process process;

    /** Returns when it is ready. */
    public Server(Rig rig, boolean auth, String... settings) throws IOException, InterruptedException {
        this.rig = rig;
        this.dataDir = rig.path("server-" + port);
        words.addAll(List.of("server", "--port=" + port, "--data-dir=" + dataDir));
        words.addAll(List.of(settings));
        this.adminToken = auth ? newToken("admin") : "";
        this.nodeToken = auth ? newToken("node") : "";
        if (auth) {
            words.add("--auth");
        }
        start();
    }

    /** Those of a benchmark's arguments that are for the server. */
    public static String[] settings(String... args) {
        return Arrays.stream(args).filter(arg -> arg.startsWith("--")).toArray(String[]::new);
    }

    public static String[] withoutSettings(String... args) {
        return Arrays.stream(args).filter(arg -> !arg.startsWith("--")).toArray(String[]::new);
    }

    private String newToken(String role) throws IOException {
        String token = UUID.randomUUID().toString();
        words.add("--heddle.auth." + role + "-token-file=" + Files.writeString(rig.path(role + "-" + port), token));
        return token;
    }

    /** Starts it again after {@link #kill}, on the same port and folder, and returns when it is ready. */
    public void start() throws IOException, InterruptedException {
        process = rig.heddle(words.toArray(String[]::new));
        rig.await(URI.create(url() + "/actuator/health/readiness"), "UP");
    }

    /** {@code kill -9}. */
    public void kill() {
        rig.kill(process);
    }

    /** {@code SIGTERM}, and waits for its end. */
    public void stop() {
        rig.stop(process);
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public long pid() {
        return process.pid();
    }

    public Path dataDir() {
        return dataDir;
    }

    /** Empty without authentication. */
    public String adminToken() {
        return adminToken;
    }

    /** For any node; empty without authentication. */
    public String nodeToken() {
        return nodeToken;
    }

    /** Runs a diagnostic command in its JVM, such as {@code JFR.start}, and returns the output. */
    public String jcmd(String... command) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(List.of(Rig.jdk("jcmd"), Long.toString(pid())));
        line.addAll(List.of(command));
        return Rig.output(new ProcessBuilder(line));
    }

    /** An administrator's. */
    public HeddleClient client() {
        return new HeddleClient(Connection.to(url()).withToken(adminToken.isEmpty() ? null : adminToken));
    }

    /** Begins a flight recording, unless the name of its file is empty. */
    public void startRecording(String file) throws IOException, InterruptedException {
        if (!file.isEmpty()) {
            jcmd("JFR.start", "name=bench", "settings=profile");
        }
    }

    public void stopRecording(String file) throws IOException, InterruptedException {
        if (!file.isEmpty()) {
            jcmd("JFR.stop", "name=bench", "filename=" + Path.of(file).toAbsolutePath());
        }
    }

    /** In millions of bytes, after a full collection. */
    public double liveHeapMb() throws IOException, InterruptedException {
        String histogram = jcmd("GC.class_histogram").strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1e6;
    }

    @Override
    public void close() {
        kill();
    }
}
