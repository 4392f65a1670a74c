package dev.heddle.agent.shuffle;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.agent.disk.RememberedPort;
import dev.heddle.agent.http.RequestThreads;
import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service {@code mapreduce_shuffle}. Its data is a job's token, and its metadata is its port. */
public final class MapReduceShuffle implements AuxiliaryService {
    private static final Logger LOG = LoggerFactory.getLogger(MapReduceShuffle.class);
    private static final int BACKLOG = 1024;
    private static final Duration TIMEOUT_WITHOUT_HASH = Duration.ofSeconds(10);

    /** Keyed by the application's id, not the job id in its token, so that no job can impersonate another. */
    private final Map<String, ShuffleJob> jobs = new ConcurrentHashMap<>();

    private @Nullable HttpServer server;
    private @Nullable RequestThreads threads;

    @Override
    public String name() {
        return "mapreduce_shuffle";
    }

    @Override
    public byte[] start(NodeContext node) throws IOException {
        ShuffleSettings settings = ShuffleSettings.parse(node.settings());
        server = HttpServer.create();
        threads = new RequestThreads(TIMEOUT_WITHOUT_HASH);
        server.setExecutor(threads);
        server.createContext("/", new FetchHandler(jobs::get, settings));
        int port = bind(server, node, settings.port());
        LOG.info("The shuffle listens on port {}", port);
        server.start();
        return ByteBuffer.allocate(Integer.BYTES).putInt(port).array();
    }

    @Override
    public void startApplication(ApplicationContext application) {
        jobs.put(jobOf(application.id()), new ShuffleJob(JobKey.ofToken(application.data()), application::localDirs));
    }

    @Override
    public void stopApplication(String applicationId) {
        jobs.remove(jobOf(applicationId));
    }

    @Override
    public void stop() {
        if (server != null) {
            server.stop(0);
        }
        if (threads != null) {
            threads.close();
        }
    }

    /** A master is told the port once for each map, and passes it on to the reducers. */
    private static int bind(HttpServer server, NodeContext node, int chosen) throws IOException {
        RememberedPort remembered =
                new RememberedPort(node.stateDir().resolve("port"), "The maps that ran here will be run again");
        try {
            return remembered.bind(chosen, port -> {
                server.bind(new InetSocketAddress(node.bindAddress(), port), BACKLOG);
                return server.getAddress().getPort();
            });
        } catch (SocketException e) {
            throw new IOException("cannot listen on port " + chosen + ": " + e.getMessage(), e);
        }
    }

    private static String jobOf(String applicationId) {
        return applicationId.replaceFirst("^application_", "job_");
    }
}
