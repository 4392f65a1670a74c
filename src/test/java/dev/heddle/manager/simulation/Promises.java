package dev.heddle.manager.simulation;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.state.ContainerRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** What replies have told their callers. Each must be true of the store as the reply leaves, and after every later commit. */
final class Promises {
    private final World world;
    private final MemoryStore store;
    private final Ledger ledger;
    private final Map<Object, BooleanSupplier> standing = new LinkedHashMap<>();
    private final Map<Object, Integer> changesBySubject = new HashMap<>();

    Promises(World world, MemoryStore store, Ledger ledger) {
        this.world = world;
        this.store = store;
        this.ledger = ledger;
    }

    void checkAll() {
        standing.forEach((what, holds) -> world.check(holds.getAsBoolean(), "nothing acknowledged is lost", what));
    }

    Application shown(Application app) {
        promise(List.of("submitted", app.id()), () -> store.apps.containsKey(app.id()));
        if (app.state().ended()) {
            promise(
                    List.of(app.finalStatus(), app.id()),
                    () -> store.apps.containsKey(app.id())
                            && store.apps.get(app.id()).app().finalStatus() == app.finalStatus());
        }
        return app;
    }

    AppId ended(AppId id) {
        promise(List.of("ended", id), () -> store.apps.get(id).app().state().ended());
        return id;
    }

    /** A job that has been killed may still wait for its checkpoints. */
    AppId ending(AppId id) {
        promise(
                List.of("ending", id),
                () -> store.apps.get(id).app().state().ended()
                        || store.apps.get(id).controls().ending() != null);
        return id;
    }

    /** A setting must hold until the server receives the next change to the same subject. */
    <T> CompletableFuture<T> setting(Object subject, CompletableFuture<T> call, Predicate<T> isStored) {
        List<Object> what = List.of("setting of", subject);
        int change = changesBySubject.merge(subject, 1, Integer::sum);
        standing.remove(what);
        return call.thenApply(reply -> {
            if (changesBySubject.get(subject) == change) {
                promise(what, () -> isStored.test(reply));
            }
            return reply;
        });
    }

    NodeReply toNode(NodeReply reply) {
        reply.launch().forEach(start -> granted(start.containerId()));
        reply.forget().forEach(this::over);
        reply.finishedApps().forEach(this::ended);
        for (NodeReply.Stop stop : reply.stop()) {
            ContainerRecord row = store.containers.get(stop.containerId());
            stored(row == null || row.container().exitReason() != null, stop);
        }
        return reply;
    }

    RegisterReply toNewMaster(RegisterReply registration) {
        registration.containers().forEach(grant -> granted(grant.containerId()));
        return registration;
    }

    AllocateReply toMaster(AllocateReply reply) {
        reply.allocated().forEach(grant -> granted(grant.containerId()));
        reply.completed().forEach(status -> over(status.containerId()));
        return reply;
    }

    /** A master exits on these two refusals, so they must be as durable as any reply. */
    void refusedMaster(AttemptId attempt, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        String code = cause instanceof ProblemException refusal ? refusal.code() : "";
        if (code.equals(Problem.ENDED)) {
            ended(attempt.app());
        } else if (code.equals(Problem.SUPERSEDED)) {
            promise(
                    List.of("superseded", attempt),
                    () -> store.attempts.containsKey(attempt.app().attempt(attempt.number() + 1)));
        }
    }

    // The ledger checks that a container stays stored, and stays ended.

    private void granted(ContainerId id) {
        stored(ledger.knows(id), List.of("granted", id));
    }

    private void over(ContainerId id) {
        stored(ledger.isOver(id), List.of("over", id));
    }

    private void promise(Object what, BooleanSupplier holds) {
        stored(holds.getAsBoolean(), what);
        standing.put(what, holds);
    }

    private void stored(boolean holds, Object what) {
        world.check(holds, "a reply shows only what is stored", what);
    }
}
