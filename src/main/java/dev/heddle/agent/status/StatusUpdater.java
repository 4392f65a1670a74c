package dev.heddle.agent.status;

import dev.heddle.agent.container.ContainerService;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.LogLease;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.client.NodeClient;
import dev.heddle.client.UnreachableException;
import dev.heddle.dispatch.SteadyClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Registers the node and heartbeats, on a thread of its own, through any outage of the server. */
public final class StatusUpdater implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusUpdater.class);

    private static final long AWAIT_STARTS_MS = 25;
    private static final long AWAIT_ENDS_MS = 15;
    private static final long LAST_CALL_MS = 2000;

    private final NodeClient client;
    private final HeartbeatBuilder heartbeats;
    private final ContainerService containers;
    private final KeyRing keys;
    private final LatestAttempts attempts;
    private final LatestCredentials tokens;
    private final Consumer<LogLease> logLeases;
    private final HeartbeatSchedule schedule = new HeartbeatSchedule();
    private final UsageSchedule usage = new UsageSchedule(SteadyClock.steadyClock());
    private final ReconnectBackoff backoff = new ReconnectBackoff(new SplittableRandom());
    private final Thread thread = new Thread(this::run, "agent-heartbeat");
    private final CompletableFuture<Boolean> accepted = new CompletableFuture<>();
    private final CompletableFuture<Void> shutdownOrdered = new CompletableFuture<>();

    /** The id of the last reply; null while the node is not registered. */
    private volatile @Nullable Long responseId;

    private volatile ConnectionStatus connectionStatus = ConnectionStatus.NONE;
    private @Nullable Heartbeat unanswered;
    private boolean resynced;
    private Runnable registered = () -> {};

    public StatusUpdater(
            NodeClient client,
            HeartbeatBuilder heartbeats,
            ContainerService containers,
            KeyRing keys,
            LatestAttempts attempts,
            LatestCredentials tokens,
            Consumer<LogLease> logLeases) {
        this.tokens = tokens;
        this.logLeases = logLeases;
        this.client = client;
        this.heartbeats = heartbeats;
        this.containers = containers;
        this.keys = keys;
        this.attempts = attempts;
        thread.setDaemon(true);
    }

    /** {@code onShutdown} runs if the server orders a shutdown, on a thread from which it may close this. */
    public void start(Runnable onShutdown) {
        var unused = shutdownOrdered.thenRun(() -> new Thread(onShutdown, "agent-shutdown").start());
        containers.statuses().onChange(this::scheduleForChanges);
        thread.start();
    }

    /** Before {@link #start}. The listener must not block. */
    public void onRegistration(Runnable listener) {
        registered = listener;
    }

    /** Asks for a heartbeat now, or right after the one in flight. Any thread may call. */
    public void wake() {
        schedule.wake();
    }

    /** Like {@link #wake}, but for unauthenticated callers, so it is rate-limited. */
    public void nudge() {
        schedule.nudge();
    }

    public ConnectionStatus connectionStatus() {
        return connectionStatus;
    }

    /** False at once if the updater has stopped without ever being accepted. */
    public boolean awaitRegistered(Duration timeout) {
        return accepted.copy()
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Stops heartbeating. A call in flight is given a moment, since its reply may bring commands. */
    @Override
    public void close() {
        schedule.stop();
        try {
            thread.join(LAST_CALL_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
        accepted.complete(false);
    }

    /** After {@link #close}: one try to tell the server that the node has gone, and how its containers ended. */
    public void unregister() {
        Long last = responseId;
        if (last == null) {
            return;
        }
        try {
            client.unregister(heartbeats.nodeId(), heartbeats.unregistration(last));
        } catch (UnreachableException | ProblemException e) {
            LOG.info("Stopping without unregistering from the server: {}", e.getMessage());
        }
    }

    private void run() {
        try {
            while (!schedule.isStopped()) {
                try {
                    exchange();
                } catch (RuntimeException e) {
                    backOff(e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void exchange() throws InterruptedException {
        Long last = responseId;
        keys.registering(last == null);
        NodeReply reply = last == null ? client.register(heartbeats.registration()) : heartbeat(last);
        backoff.reset();
        connectionStatus = connectionStatus.answered(reply, Instant.now());
        switch (reply.action()) {
            case NORMAL -> {
                accept(reply);
                if (last == null) {
                    // Only a heartbeat's reply carries commands, so one follows at once.
                    LOG.info("Registered as {}", heartbeats.nodeId());
                    accepted.complete(true);
                    registered.run();
                } else {
                    resynced = false;
                    followKey(reply);
                    schedule.answered(reply.launch().isEmpty()
                            && reply.stop().isEmpty()
                            && reply.resize().isEmpty()
                            && reply.signal().isEmpty());
                    awaitNextHeartbeat(reply);
                }
            }
            case RESYNC -> resync(reply);
            case SHUTDOWN -> {
                LOG.warn(
                        "The server has told this agent to shut down: {}",
                        Objects.requireNonNullElse(reply.diagnostics(), "it gave no reason"));
                schedule.stop();
                shutdownOrdered.complete(null);
            }
        }
    }

    /** A retry sends the same body, and keeps any wake-up that came meanwhile. */
    private NodeReply heartbeat(long last) {
        if (unanswered == null) {
            schedule.clear();
            unanswered = heartbeats.heartbeat(last, usage.takeTurn());
        }
        NodeReply reply = client.heartbeat(heartbeats.nodeId(), unanswered);
        unanswered = null;
        return reply;
    }

    private void accept(NodeReply reply) {
        if (reply.masterKey() != null) {
            keys.add(reply.masterKey());
        }
        keys.registering(false);
        attempts.follow(reply);
        tokens.follow(reply);
        reply.logLeases().forEach(logLeases);
        containers.applyCommands(reply);
        responseId = reply.responseId();
        usage.follow(reply.nextHeartbeatMs());
    }

    /** A reply without a key means that the server has seen the newest one confirmed, and now signs with it. */
    private void followKey(NodeReply reply) {
        if (reply.masterKey() == null) {
            keys.newestIsInUse();
        }
    }

    private void awaitNextHeartbeat(NodeReply reply) throws InterruptedException {
        scheduleForChanges();
        if (heartbeats.wasFull() && !reply.forget().isEmpty()) {
            // More completed containers are waiting, and the server is accepting them.
            schedule.wake();
        }
        schedule.awaitWake(reply.nextHeartbeatMs());
    }

    /** An end frees resources and is reported at once, unless more will follow and can share the heartbeat. */
    private void scheduleForChanges() {
        switch (containers.statuses().changes()) {
            case NONE -> {}
            case GROWING -> schedule.wakeWithin(AWAIT_STARTS_MS);
            case WITH_STARTS -> schedule.wakeWithin(AWAIT_ENDS_MS);
            case ONLY_ENDS -> schedule.wake();
        }
    }

    /** Repeated resyncs mean that two agents claim one id, so they are slowed down. */
    private void resync(NodeReply reply) throws InterruptedException {
        responseId = null;
        if (resynced) {
            schedule.pause(reply.nextHeartbeatMs());
        }
        resynced = true;
    }

    /** A heartbeat that was refused would be refused again, so the node starts over with a registration. */
    private void backOff(RuntimeException failure) throws InterruptedException {
        if (schedule.isStopped()) {
            return;
        }
        connectionStatus = connectionStatus.failed();
        if (!ReconnectBackoff.isTemporary(failure)) {
            unanswered = null;
            responseId = null;
        }
        schedule.pause(backoff.failed(failure));
    }
}
