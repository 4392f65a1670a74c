package dev.heddle.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

    @Override
    public void close() {
        kill();
    }
}
