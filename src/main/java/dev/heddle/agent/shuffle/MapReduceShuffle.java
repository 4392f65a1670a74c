package dev.heddle.agent.shuffle;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.agent.http.RequestThreads;
import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The service {@code mapreduce_shuffle}. Its data is a job's token, and its metadata is its port. */
public final class MapReduceShuffle implements AuxiliaryService {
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
        int port = ShufflePort.bind(server, node, settings.port());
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

    private static String jobOf(String applicationId) {
        return applicationId.replaceFirst("^application_", "job_");
    }
}
