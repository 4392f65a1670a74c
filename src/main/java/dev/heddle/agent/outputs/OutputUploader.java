package dev.heddle.agent.outputs;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileLimits;
import dev.heddle.api.NodeId;
import dev.heddle.api.OutputNote;
import dev.heddle.api.ProblemException;
import dev.heddle.client.NodeClient;
import dev.heddle.client.UnreachableException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uploads an ended container's checkpoint and outputs, with retries. The working folder stays until the end is
 * journaled, so a restarted agent uploads them again. A container that loses an output has not succeeded.
 */
public final class OutputUploader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OutputUploader.class);
    private static final long LIMITS_KEPT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int SENDERS = 4;
    private static final int MAX_FAILED_TRANSFERS = 6;
    private static final int INSUFFICIENT_STORAGE = 507;
    private static final long FIRST_PAUSE_MS = 250;
    private static final long LONGEST_PAUSE_MS = 5_000;

    private record KnownLimits(FileLimits limits, long sinceNanos) {}

    private final NodeClient server;
    private final NodeId node;
    private final UnsentOutputs unsent;
    private final ExecutorService senders = ThreadPools.pool("outputs", SENDERS);
    private final TimerThread pauses = new TimerThread("outputs-retry");
    private volatile @Nullable KnownLimits known;
    private volatile boolean closed;

    public OutputUploader(NodeClient server, NodeId node, UnsentOutputs unsent) {
        this.server = server;
        this.node = node;
        this.unsent = unsent;
    }

    /** The status to report, which names any lost outputs. It never fails, and never completes after a close. */
    public CompletableFuture<ContainerStatus> keep(ContainerInfo container, Path work, ContainerStatus status) {
        // After a reboot, files that were never synced may be torn, those that were restored included.
        return container.checkpoint().isEmpty() || status.exitReason() == ExitReason.NODE_LOST
                ? keepOutputs(container, work, status)
                : start(new Upload(container, work, status, true))
                        .thenCompose(noted -> keepOutputs(container, work, noted));
    }

    private CompletableFuture<ContainerStatus> keepOutputs(ContainerInfo container, Path work, ContainerStatus status) {
        return container.outputs().isEmpty()
                ? CompletableFuture.completedFuture(status)
                : start(new Upload(container, work, status, false));
    }

    private static CompletableFuture<ContainerStatus> start(Upload delivery) {
        delivery.queue();
        return delivery.done;
    }

    /** Whether this working folder must stay, because it has outputs that the server does not. */
    public boolean holds(Path work) {
        return unsent.holds(work);
    }

    @Override
    public void close() {
        closed = true;
        pauses.interrupt();
        senders.shutdownNow();
    }

    /** A retry always asks, which tells an outage from a failed transfer. */
    private FileLimits currentLimits(boolean firstTry) {
        KnownLimits last = known;
        if (!firstTry || last == null || System.nanoTime() - last.sinceNanos() > LIMITS_KEPT_NANOS) {
            last = new KnownLimits(server.fileLimits(), System.nanoTime());
            known = last;
        }
        return last.limits();
    }

    private static ContainerStatus withLine(ContainerStatus status, String line, boolean lostOutputs) {
        String opening = status.diagnostics() == null ? "" : status.diagnostics() + "\n";
        return new ContainerStatus(
                status.containerId(),
                status.state(),
                status.exitCode(),
                status.succeeded() && lostOutputs ? ExitReason.OUTPUTS_FAILED : status.exitReason(),
                Diagnostics.bound(opening + line),
                status.usage());
    }

    /** The upload of one container's outputs, or of its checkpoint. Only one thread at a time uses it. */
    private final class Upload {
        final CompletableFuture<ContainerStatus> done = new CompletableFuture<>();

        private final ContainerInfo container;
        private final Path work;
        private final ContainerStatus status;
        private final boolean checkpoint;
        /** The files that broke a transfer off, with the cause. The next transfer goes without them. */
        private final Map<String, String> unreadable = new HashMap<>();

        private List<String> notes = List.of();
        private long pauseMs = FIRST_PAUSE_MS;
        private int failedTransfers;

        Upload(ContainerInfo container, Path work, ContainerStatus status, boolean checkpoint) {
            this.checkpoint = checkpoint;
            this.container = container;
            this.work = work;
            this.status = status;
        }

        void queue() {
            try {
                senders.execute(this::attempt);
            } catch (RejectedExecutionException closing) {
                LOG.debug("The outputs of {} are left for the next agent", container.id());
            }
        }

        /** A server outage is retried without limit, since the end could not be reported meanwhile either. */
        private void attempt() {
            FileLimits limits = null;
            try {
                limits = currentLimits(pauseMs == FIRST_PAUSE_MS);
                send(limits);
                finish(notes);
            } catch (UnreachableException e) {
                retryOrGiveUp(limits, e);
            } catch (ProblemException e) {
                if (e.isBusy() || (e.status() >= 500 && e.status() != INSUFFICIENT_STORAGE)) {
                    retryOrGiveUp(e.isBusy() ? null : limits, e);
                } else {
                    giveUp(e);
                }
            } catch (OutputArchiver.UnreadableException e) {
                unreadable.put(e.path(), e.why());
                retryOrGiveUp(limits, e);
            } catch (UncheckedIOException e) {
                giveUp(Objects.requireNonNull(e.getCause()));
            } catch (RuntimeException e) {
                giveUp(e);
            }
        }

        private void send(FileLimits limits) {
            if (checkpoint) {
                server.putCheckpoint(
                        container.id(),
                        out -> OutputArchiver.writeCheckpoint(work, container.checkpoint(), limits, out));
                return;
            }
            server.putOutputs(
                    container.id(),
                    !status.succeeded(),
                    out -> notes = OutputArchiver.write(work, container.outputs(), limits, unreadable, out));
        }

        /** With {@code limits} set, the server answered and only the upload failed, so the retries are limited. */
        private void retryOrGiveUp(@Nullable FileLimits limits, RuntimeException failure) {
            if (limits != null && ++failedTransfers >= MAX_FAILED_TRANSFERS) {
                giveUp(failure);
                return;
            }
            long jittered = ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs);
            pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
            pauses.after(jittered, this::queue);
        }

        private void giveUp(Throwable failure) {
            if (!closed) {
                LOG.warn(
                        "Cannot keep the {} of {}: {}",
                        checkpoint ? "checkpoint" : "outputs",
                        container.id(),
                        SafeFiles.describe(failure));
            }
            String why = SafeFiles.describe(failure);
            finish(List.of(checkpoint ? why : OutputNote.noneKept(why)));
        }

        /** Does nothing after a close, which interrupts the upload and so makes its result meaningless. */
        private void finish(List<String> phrases) {
            if (closed) {
                return;
            }
            if (checkpoint) {
                done.complete(
                        phrases.isEmpty()
                                ? status
                                : withLine(
                                        status,
                                        "checkpoint: any earlier one stays, since "
                                                + phrases.get(0).replaceAll("\\p{Cntrl}", "?"),
                                        false));
                return;
            }
            List<String> all = new ArrayList<>(phrases);
            if (OutputNote.of(phrases).reportsLoss()) {
                unsent.hold(work, container.user())
                        .ifPresent(until -> all.add("the files stay in " + work + " on " + node.host() + " until "
                                + until + " if its disk has room"));
            } else {
                // An earlier agent may have failed where this one has not.
                unsent.release(work);
            }
            OutputNote note = OutputNote.of(all);
            done.complete(all.isEmpty() ? status : withLine(status, note.line(), note.reportsLoss()));
        }
    }
}
