package dev.heddle.agent.health;

import dev.heddle.agent.thread.TimerThread;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs one health script again and again on a thread of its own, and holds its last answer. */
final class ScriptCheck implements AutoCloseable {
    private final HealthScript script;
    private final Duration interval;
    private final TimerThread timer = new TimerThread("health-script");
    private final CompletableFuture<Void> answered = new CompletableFuture<>();
    private volatile Optional<String> problem = Optional.of("the health script has not yet answered");

    ScriptCheck(HealthScript script, Duration interval) {
        this.script = script;
        this.interval = interval;
    }

    /** Completes at the first answer. */
    CompletableFuture<Void> start(Runnable afterRun) {
        timer.repeat(0, interval.toMillis(), () -> run(afterRun));
        return answered;
    }

    boolean hasAnswered() {
        return answered.isDone();
    }

    Optional<String> problem() {
        return problem;
    }

    @Override
    public void close() {
        timer.interrupt();
        timer.close();
        script.close();
    }

    private void run(Runnable afterRun) {
        try {
            problem = script.run();
            answered.complete(null);
            afterRun.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
