package dev.heddle.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/**
 * The resident memory of an idle agent, started by the launcher and registered with a real server: when new, and again
 * after it has run containers. The arguments are the seconds of each idle spell and the number of containers.
 */
public final class AgentBenchmark {
    private static final double GOAL_MB = 100;
    private static final int SCRAPE_SECONDS = 15;

    private final Rig rig = new Rig();

    private AgentBenchmark() throws IOException {}

    public static void main(String[] args) throws Exception {
        double worstMb = new AgentBenchmark()
                .run(
                        args.length > 0 ? Integer.parseInt(args[0]) : 60,
                        args.length > 1 ? Integer.parseInt(args[1]) : 200);
        System.out.printf("%s the goal of %.0f MB%n", worstMb <= GOAL_MB ? "within" : "OVER", GOAL_MB);
        System.exit(worstMb <= GOAL_MB ? 0 : 1);
    }

    private double run(int idleSeconds, int containers) throws IOException, InterruptedException {
        int serverPort = Rig.freePort();
        String server = "--server=http://127.0.0.1:" + serverPort;
        rig.heddle("server", "--port=" + serverPort, "--data-dir=" + rig.path("server"));
        rig.await(URI.create("http://127.0.0.1:" + serverPort + "/api/v1/nodes"), "items");

        int port = Rig.freePort();
        URI metrics = URI.create("http://127.0.0.1:" + port + "/metrics");
        Process agent = rig.heddle(
                "agent", server, "--port=" + port, "--memory=8Gi", "--vcores=8", "--data-dir=" + rig.path("agent"));
        rig.await(metrics, "\nheddle_agent_server_connected 1");

        double fresh = idle("new", agent, metrics, idleSeconds);
        if (rig.heddle("run", server, "--count=" + containers, "--", "true").waitFor() != 0) {
            throw rig.failure("the job failed");
        }
        return Math.max(fresh, idle("after " + containers + " containers", agent, metrics, idleSeconds));
    }

    /** Prints the highest of one sample a second. The agent heartbeats and is scraped meanwhile, as in service. */
    private static double idle(String when, Process agent, URI metrics, int seconds)
            throws IOException, InterruptedException {
        double highestMb = 0;
        for (int second = 0; second < seconds; second++) {
            if (second % SCRAPE_SECONDS == 0) {
                Rig.get(metrics);
            }
            Thread.sleep(1000);
            highestMb = Math.max(highestMb, residentMb(agent));
        }
        System.out.printf("idle for %d s, %s: %.1f MB resident%n", seconds, when, highestMb);
        return highestMb;
    }

    /** The launcher execs Java, so its pid is the agent's. A megabyte is a million bytes. */
    private static double residentMb(Process agent) throws IOException {
        Process ps = new ProcessBuilder("ps", "-o", "rss=", "-p", Long.toString(agent.pid())).start();
        String kib = new String(ps.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        return Long.parseLong(kib) * 1024 / 1e6;
    }
}
