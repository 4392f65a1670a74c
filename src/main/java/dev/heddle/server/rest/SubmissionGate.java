package dev.heddle.server.rest;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.journal.BackPressure;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;

/**
 * Applies {@link BackPressure} to submissions, since every other reply waits behind them. Refusing
 * costs CPU too, so excess submissions are refused before their bodies are read, with staggered Retry-After times.
 */
final class SubmissionGate {
    static final int RETURNS_A_SECOND = 250;

    /** Well within the time for which clients go on trying. */
    static final int MAX_RETRY_AFTER_SECONDS = 10;

    private final Semaphore places = new Semaphore(BackPressure.MAX_CALLS);
    private final InstantSource clock;

    /** The time at which the most recently refused caller was told to retry. */
    private long lastReturnMs;

    SubmissionGate(InstantSource clock) {
        this.clock = clock;
    }

    <T> CompletableFuture<T> pass(Supplier<CompletableFuture<T>> submission) {
        if (!places.tryAcquire()) {
            return CompletableFuture.failedFuture(refusal());
        }
        return submission.get().whenComplete((value, failure) -> places.release());
    }

    /** A filter for the routes that submit. */
    void refuseEarly(ServletRequest request, ServletResponse any, FilterChain chain)
            throws IOException, ServletException {
        if (!isFull() || !((HttpServletRequest) request).getMethod().equals("POST")) {
            chain.doFilter(request, any);
            return;
        }
        HttpServletResponse response = (HttpServletResponse) any;
        response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(nextRetryAfterSeconds()));
        ProblemMapper.write(response, refusal().problem());
    }

    boolean isFull() {
        return places.availablePermits() == 0;
    }

    synchronized long nextRetryAfterSeconds() {
        long nowMs = clock.millis();
        long latestMs = nowMs + MAX_RETRY_AFTER_SECONDS * 1000L;
        lastReturnMs = Math.min(Math.max(lastReturnMs, nowMs) + 1000 / RETURNS_A_SECOND, latestMs);
        return (lastReturnMs - nowMs + 999) / 1000;
    }

    private static ProblemException refusal() {
        return ProblemException.unavailable("applications are submitted faster than they can be stored; try again");
    }
}
