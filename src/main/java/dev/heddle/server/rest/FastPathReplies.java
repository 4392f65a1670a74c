package dev.heddle.server.rest;

import dev.heddle.api.ProblemException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/**
 * Sends the replies of the {@link FastPathFilter}. Suspending and resuming a request costs more than blocking its
 * thread for one commit, so a few threads wait briefly for masters' replies. All other masters' requests are suspended,
 * so that long polls cannot use up the threads.
 */
@Component
final class FastPathReplies {
    private static final Logger LOG = LoggerFactory.getLogger(FastPathReplies.class);
    private static final String SUSPENDED = FastPathReplies.class.getName();
    private static final long MASTER_WAIT_MS = 100;

    /** After this long the agent has retried, and without a limit each of its retries would hold another thread. */
    private static final long NODE_WAIT_MS = 10_000;

    /** Waiters may use a sixteenth of the HTTP threads, which is a third of the masters' share. */
    private static final int ONE_THREAD_IN = 16;

    private final HttpThreads threads;
    private final Semaphore waiters;

    FastPathReplies(HttpThreads threads, @Value("${server.tomcat.threads.max}") int httpThreads) {
        this.threads = threads;
        waiters = new Semaphore(httpThreads / ONE_THREAD_IN);
    }

    /**
     * Blocks until the reply is ready, since a suspended request holds 100 KB and all nodes may call at once. The
     * manager limits how many nodes wait for a commit.
     */
    void toNode(CompletableFuture<?> reply, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        if (reply.isDone() || arrivesWithin(NODE_WAIT_MS, reply)) {
            write(reply, request, response);
        } else {
            ProblemMapper.write(
                    response,
                    ProblemException.unavailable("the server is too far behind to answer; try again")
                            .problem());
        }
    }

    void toMaster(CompletableFuture<?> reply, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        if (reply.isDone() || arrivesSoon(reply)) {
            write(reply, request, response);
        } else {
            suspend(reply, request);
        }
    }

    /** Returns false if the request was not suspended here. */
    boolean resume(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getAttribute(SUSPENDED) instanceof CompletableFuture<?> reply) {
            write(reply, request, response);
            return true;
        }
        return false;
    }

    private boolean arrivesSoon(CompletableFuture<?> reply) {
        if (!waiters.tryAcquire()) {
            return false;
        }
        try {
            return arrivesWithin(MASTER_WAIT_MS, reply);
        } finally {
            waiters.release();
        }
    }

    /** Avoids get(), which would build an exception for each timeout or refusal. */
    private boolean arrivesWithin(long waitMs, CompletableFuture<?> reply) {
        threads.aboutToBlock();
        CountDownLatch done = new CountDownLatch(1);
        var unused = reply.whenComplete((value, failure) -> done.countDown());
        try {
            return done.await(waitMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** The reply is then written on one of Tomcat's threads, so a slow reader never holds up the dispatcher or the store. */
    private static void suspend(CompletableFuture<?> reply, HttpServletRequest request) {
        request.setAttribute(SUSPENDED, reply);
        AsyncContext suspended = request.startAsync();
        // No timeout here: every call that parks has its own.
        suspended.setTimeout(0);
        var unused = reply.whenComplete((value, failure) -> {
            try {
                suspended.dispatch();
            } catch (IllegalStateException e) {
                LOG.debug("The client left before its reply", e);
            }
        });
    }

    private static void write(CompletableFuture<?> reply, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        byte[] body;
        try {
            body = ApiConverter.bytes(reply.join());
        } catch (CompletionException failure) {
            ProblemMapper.write(response, ProblemMapper.problem(failure, request));
            return;
        }
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
