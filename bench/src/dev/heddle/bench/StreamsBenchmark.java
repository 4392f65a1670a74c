package dev.heddle.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;

/**
 * Times bytes through {@code heddle run}'s stdin beside {@code cat}, bytes through {@code heddle forward} beside a direct
 * socket, and a key's echo through {@code run --pty} beside {@code cat}. The arguments are the number of rounds and the
 * size in MB. With {@code tls} after them the server serves https, for which {@code openssl} makes a certificate.
 */
public final class StreamsBenchmark {
    private static final int KEYS = 2000;
    private static final String SELF_SIGN =
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";

    /** Sends each connection as many zeros as its argument says. */
    private static final String SOURCE = """
            use IO::Socket::INET;
            $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ENV{HEDDLE_PORT_DATA}", Listen => 5) or die;
            $| = 1; print "$ENV{HEDDLE_PORT_DATA} $ENV{HEDDLE_APP_ID}\\n"; $block = "\\0" x 1000000;
            while ($peer = $server->accept) { syswrite $peer, $block for 1 .. $ARGV[0]; close $peer }
            """;

    private final Rig rig = new Rig();
    private final List<String> server = new ArrayList<>();
    private final int rounds;
    private final long megabytes;

    private interface Trial {
        long bytes() throws IOException, InterruptedException;
    }

    private StreamsBenchmark(int rounds, long megabytes, boolean tls) throws IOException, InterruptedException {
        this.rounds = rounds;
        this.megabytes = megabytes;
        int serverPort = Rig.freePort();
        int agentPort = Rig.freePort();
        server.add("--server=" + (tls ? "https" : "http") + "://127.0.0.1:" + serverPort);
        List<String> serving =
                new ArrayList<>(List.of("server", "--port=" + serverPort, "--data-dir=" + rig.path("server")));
        if (tls) {
            Path certificate = rig.path("server.crt");
            Path key = rig.path("server.key");
            List<String> openssl = new ArrayList<>(List.of(SELF_SIGN.split(" ")));
            openssl.addAll(List.of("-keyout", key.toString(), "-out", certificate.toString()));
            rig.run(new ProcessBuilder(openssl));
            serving.addAll(List.of("--tls-cert=" + certificate, "--tls-key=" + key));
            server.add("--ca-file=" + certificate);
        }
        rig.heddle(serving.toArray(String[]::new));
        rig.start(heddle("agent", "--port=" + agentPort, "--data-dir=" + rig.path("agent")));
        rig.await(URI.create("http://127.0.0.1:" + agentPort + "/metrics"), "\nheddle_agent_server_connected 1");
    }

    public static void main(String[] args) throws Exception {
        StreamsBenchmark benchmark = new StreamsBenchmark(
                args.length > 0 ? Integer.parseInt(args[0]) : 3,
                args.length > 1 ? Long.parseLong(args[1]) : 1000,
                List.of(args).contains("tls"));
        benchmark.compare(
                "stdin",
                () -> benchmark.piped("./heddle run -q " + String.join(" ", benchmark.server) + " -- wc -c"),
                "cat",
                () -> benchmark.piped("cat | wc -c"));
        benchmark.forward();
        benchmark.echo("cat", new ProcessBuilder("sh", "-c", "echo; cat"));
        benchmark.echo("run --pty", benchmark.heddle("run", "-q", "--pty", "--", "stty raw -echo; echo; cat"));
        System.exit(0);
    }

    private long piped(String reader) throws IOException, InterruptedException {
        String pipeline = "head -c " + megabytes * 1_000_000 + " /dev/zero | " + reader;
        return Long.parseLong(
                rig.run(new ProcessBuilder("bash", "-c", pipeline)).strip());
    }

    private void forward() throws IOException, InterruptedException {
        Process task = heddle("run", "-q", "--port=data", "--", "perl", "-e", SOURCE, "" + megabytes)
                .start();
        String[] portAndId = task.inputReader().readLine().split(" ");
        Process forward = heddle("forward", portAndId[1], "data").start();
        try {
            String local = forward.inputReader().readLine().split(":")[1];
            compare("forward", () -> download(local), "a direct socket", () -> download(portAndId[0]));
        } finally {
            rig.stop(forward);
            rig.stop(task);
        }
    }

    private static long download(String port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port))) {
            return IOUtils.copyLarge(socket.getInputStream(), OutputStream.nullOutputStream(), new byte[1 << 16]);
        }
    }

    /** The first round is not counted. */
    private void compare(String name, Trial ours, String otherName, Trial other)
            throws IOException, InterruptedException {
        double[] ourTimes = new double[rounds];
        double[] otherTimes = new double[rounds];
        seconds(ours);
        for (int round = 0; round < rounds; round++) {
            otherTimes[round] = seconds(other);
            ourTimes[round] = seconds(ours);
        }
        double our = quantile(ourTimes, 0.5);
        double their = quantile(otherTimes, 0.5);
        System.out.printf(
                "%d MB: %s %.2f s (%.0f MB/s); %s %.2f s; ratio %.2f%n",
                megabytes, name, our, megabytes / our, otherName, their, their / our);
    }

    private double seconds(Trial trial) throws IOException, InterruptedException {
        long began = System.nanoTime();
        long bytes = trial.bytes();
        if (bytes != megabytes * 1_000_000) {
            throw rig.failure(bytes + " bytes arrived of " + megabytes + " MB");
        }
        return (System.nanoTime() - began) / 1e9;
    }

    /** The command prints an empty line when it is ready, and then repeats each key. */
    private void echo(String name, ProcessBuilder command) throws IOException {
        Process process = command.start();
        try {
            InputStream in = process.getInputStream();
            OutputStream out = process.getOutputStream();
            in.read();
            double[] ms = new double[KEYS];
            for (int key = 0; key < KEYS; key++) {
                long began = System.nanoTime();
                out.write('x');
                out.flush();
                if (in.read() != 'x') {
                    throw rig.failure("a key did not come back");
                }
                ms[key] = (System.nanoTime() - began) / 1e6;
            }
            System.out.printf(
                    "a key's echo, %s: median %.2f ms, 99th percentile %.2f ms%n",
                    name, quantile(ms, 0.5), quantile(ms, 0.99));
        } finally {
            rig.stop(process);
        }
    }

    private ProcessBuilder heddle(String command, String... words) {
        List<String> all = new ArrayList<>(List.of("./heddle", command));
        all.addAll(server);
        all.addAll(List.of(words));
        return new ProcessBuilder(all)
                .redirectError(ProcessBuilder.Redirect.appendTo(rig.path("log").toFile()));
    }

    private static double quantile(double[] values, double share) {
        return Arrays.stream(values).sorted().toArray()[(int) (values.length * share)];
    }
}
