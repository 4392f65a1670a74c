package dev.heddle.agent.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.http.RequestThreads;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers {@code GET /mapOutput?job=...&reduce=...&map=...}, as MapReduce's reducers and Tez's tasks ask it. */
final class FetchHandler implements HttpHandler {
    private static final Logger LOG = LoggerFactory.getLogger(FetchHandler.class);
    private static final String PATH = "/mapOutput";
    private static final String PROTOCOL = "mapreduce";
    private static final String VERSION = "1.0.0";
    private static final int BUFFER_BYTES = 32 * 1024;

    /** Reducers read {@code Retry-After} as milliseconds, unlike the rest of HTTP. */
    private static final String RETRY_MILLIS = "500";

    private final Function<String, @Nullable ShuffleJob> jobs;
    private final Semaphore streams;
    private final Duration stall;

    FetchHandler(Function<String, @Nullable ShuffleJob> jobs, ShuffleSettings settings) {
        this.jobs = jobs;
        this.streams = new Semaphore(settings.streams(), true);
        this.stall = settings.stall();
    }

    /** An exception makes the JDK's server drop the connection, the only way to report an error in mid-reply. */
    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Headers reply = exchange.getResponseHeaders();
        reply.set("name", PROTOCOL);
        reply.set("version", VERSION);
        // An idle connection would keep its buffer in the agent's small heap.
        reply.set("Connection", "close");
        try {
            ShuffleRequest fetch = read(exchange);
            serve(exchange, authenticate(exchange, fetch), fetch);
        } catch (ProblemException refusal) {
            refuse(exchange, refusal);
        }
        exchange.close();
    }

    private static ShuffleRequest read(HttpExchange exchange) {
        if (!PATH.equals(exchange.getRequestURI().getRawPath())) {
            throw ProblemException.notFound("the shuffle serves only " + PATH);
        }
        if (!exchange.getRequestMethod().equals("GET")) {
            exchange.getResponseHeaders().set("Allow", "GET");
            throw new ProblemException(405, Problem.METHOD_NOT_ALLOWED, PATH + " takes GET");
        }
        Headers headers = exchange.getRequestHeaders();
        if (!PROTOCOL.equals(headers.getFirst("name")) || !VERSION.equals(headers.getFirst("version"))) {
            throw ProblemException.invalid("a fetch needs the headers name: " + PROTOCOL + " and version: " + VERSION);
        }
        return ShuffleRequest.parse(
                Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""));
    }

    /** The reducer signs the port, path and query. The reply signs that hash, to show that it comes from the service. */
    private ShuffleJob authenticate(HttpExchange exchange, ShuffleRequest fetch) {
        ShuffleJob job = jobs.apply(fetch.job());
        String hash = exchange.getRequestHeaders().getFirst("UrlHash");
        String signed = exchange.getLocalAddress().getPort() + PATH + "?"
                + exchange.getRequestURI().getRawQuery();
        if (job == null || hash == null || !job.key().signed(signed, hash)) {
            throw ProblemException.unauthenticated(
                    "the UrlHash is missing or wrong, or the job has no outputs on this node");
        }
        exchange.getResponseHeaders().set("ReplyHash", job.key().sign(hash));
        return job;
    }

    private void serve(HttpExchange exchange, ShuffleJob job, ShuffleRequest fetch) throws IOException {
        if (!(fetch.fromTez() ? awaitStream() : streams.tryAcquire())) {
            // A reducer waits and comes back, and does not count this against the map.
            exchange.getResponseHeaders().set("Retry-After", RETRY_MILLIS);
            throw ProblemException.tooMany("this node is serving as many reducers as it can");
        }
        try {
            RequestThreads.extendDeadline(stall);
            List<MapOutputPartition> partitions = find(job, fetch);
            exchange.sendResponseHeaders(
                    200,
                    partitions.stream()
                            .mapToLong(MapOutputPartition::bytesOnWire)
                            .sum());
            byte[] buffer = new byte[BUFFER_BYTES];
            for (MapOutputPartition partition : partitions) {
                partition.send(exchange.getResponseBody(), buffer, () -> RequestThreads.extendDeadline(stall));
            }
        } finally {
            streams.release();
        }
    }

    /** Tez holds any refusal against the task that made the output, and runs that again, so its fetches queue. */
    private boolean awaitStream() throws InterruptedIOException {
        RequestThreads.extendDeadline(stall.multipliedBy(3));
        try {
            return streams.tryAcquire(stall.multipliedBy(2).toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the shuffle is stopping");
        }
    }

    /** Finds all partitions before any is sent, while an error status can still be returned. */
    private static List<MapOutputPartition> find(ShuffleJob job, ShuffleRequest fetch) {
        List<MapOutputPartition> partitions = new ArrayList<>();
        try {
            for (String map : fetch.maps()) {
                partitions.add(MapOutputPartition.find(job, map, fetch.reduce()));
            }
            return partitions;
        } catch (IOException e) {
            LOG.warn("Cannot serve reducer {} of {}: {}", fetch.reduce(), fetch.job(), SafeFiles.describe(e));
            throw new ProblemException(500, Problem.INTERNAL, SafeFiles.describe(e));
        }
    }

    private static void refuse(HttpExchange exchange, ProblemException refusal) throws IOException {
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(refusal.status(), -1);
            return;
        }
        byte[] text = (refusal.getMessage() + "\n").getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
        exchange.sendResponseHeaders(refusal.status(), text.length);
        exchange.getResponseBody().write(text);
    }
}
