package dev.heddle.manager.journal;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.Commit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tracks changed rows, and holds each reply until the commit with those rows is durable, so no caller sees state that a
 * crash could lose. One commit is in flight at a time; changes made meanwhile form the next one.
 */
public final class Journal {
    private final BackPressure backPressure = new BackPressure(this);
    private Set<Durable> changed = new LinkedHashSet<>();
    private List<Durable> appended = new ArrayList<>();
    private List<HeldReply> held = new ArrayList<>();
    private @Nullable List<HeldReply> inFlight;
    private long commitsDone;

    private record HeldReply(CompletableFuture<?> call, Runnable release) {}

    public void changed(Durable row) {
        changed.add(row);
    }

    /** A cheaper {@link #changed}, for a {@link FrequentRow}. */
    void changedOnce(Durable row) {
        appended.add(row);
    }

    /** For a row that is to be deleted. */
    public void forget(Durable row) {
        changed.remove(row);
    }

    public BackPressure backPressure() {
        return backPressure;
    }

    /** How many rows the next commit has so far. */
    int changes() {
        return changed.size() + appended.size();
    }

    /** Completes with the value once all changes so far are durable. */
    public <T> CompletableFuture<T> whenDurable(T value) {
        CompletableFuture<T> call = new CompletableFuture<>();
        replyWhenDurable(call, value);
        return call;
    }

    public <T> void replyWhenDurable(CompletableFuture<T> call, T value) {
        hold(new HeldReply(call, () -> call.complete(value)));
    }

    public void refuseWhenDurable(CompletableFuture<?> call, ProblemException why) {
        hold(new HeldReply(call, () -> call.completeExceptionally(why)));
    }

    private void hold(HeldReply reply) {
        if (isClean()) {
            reply.release.run();
        } else {
            held.add(reply);
        }
    }

    private boolean hasUncommitted() {
        return changes() > 0 || !held.isEmpty();
    }

    public Optional<Commit> nextCommit() {
        if (inFlight != null || !hasUncommitted()) {
            return Optional.empty();
        }
        ChangeSetBuilder rows = new ChangeSetBuilder();
        changed.forEach(row -> row.save(rows));
        appended.forEach(row -> row.save(rows));
        Commit commit = new Commit(
                rows.toChangeSet(), held.stream().map(HeldReply::release).toList());
        inFlight = held;
        held = new ArrayList<>();
        changed = new LinkedHashSet<>();
        appended = new ArrayList<>();
        backPressure.commitBegan();
        return Optional.of(commit);
    }

    public void committed() {
        inFlight = null;
        commitsDone++;
    }

    /** The sequence number of the commit that will hold all changes so far, for {@link #isDurable}. */
    public long commitSequence() {
        return commitsDone + (inFlight == null ? 1 : 2);
    }

    public boolean isDurable(long commitSequence) {
        return commitSequence <= commitsDone || isClean();
    }

    private boolean isClean() {
        return changes() == 0 && inFlight == null;
    }

    public void abandon(ProblemException why) {
        held.forEach(reply -> reply.call.completeExceptionally(why));
        if (inFlight != null) {
            inFlight.forEach(reply -> reply.call.completeExceptionally(why));
        }
    }
}
