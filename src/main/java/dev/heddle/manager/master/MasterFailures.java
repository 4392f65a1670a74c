package dev.heddle.manager.master;

import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.FailureSite;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The failed attempts of one application that are still remembered, and the nodes that its next master avoids. */
final class MasterFailures {
    static final int MAX_NODE_LOSSES = TaskSpec.DEFAULT_MAX_NODE_LOSSES;

    private static final Duration DEFAULT_MEMORY = Duration.ofDays(1);

    /** @param nodeVersion see {@link NodeSuspension#version} */
    private record Failure(
            long atMs, AttemptRecord record, @Nullable FailureSite site, long nodeVersion) {}

    private final RMContext context;
    private final RMApp app;
    private final MasterLaunch launch;
    private final List<Failure> failures = new ArrayList<>();
    private final DeadlineTimer recheck;
    private Set<NodeId> avoided = Set.of();
    private long avoidedUntilMs;

    MasterFailures(RMContext context, RMApp app, MasterLaunch launch) {
        this.context = context;
        this.app = app;
        this.launch = launch;
        this.recheck = new DeadlineTimer(context.dispatcher());
    }

    /** Notes an attempt, and forgets the failures that were too long before its end. */
    void add(AttemptRecord record) {
        Instant endedAt = record.attempt().finishedAt();
        if (endedAt == null) {
            return;
        }
        long atMs = context.clock().fromWallTime(endedAt);
        Duration memory = Objects.requireNonNullElse(app.spec().forgetFailuresAfter(), DEFAULT_MEMORY);
        // As in YARN, its applications have no interval unless they ask for one.
        boolean forEver = app.spec().forgetFailuresAfter() == null && launch.isYarn();
        failures.removeIf(each -> atMs - each.atMs >= memory.toMillis() && !(forEver && each.record.counted()));
        if (record.counted() || record.lost()) {
            NodeId id = record.counted() ? record.attempt().nodeId() : null;
            RMNode node = id == null ? null : app.containers().node(id);
            failures.add(new Failure(
                    atMs,
                    record,
                    node == null ? null : new FailureSite(node.id(), record.gpus()),
                    node == null ? 0 : node.suspension().version()));
        }
    }

    /** Work may have succeeded on their nodes since, so these failures no longer count against a node. */
    void recover(List<AttemptRecord> attempts) {
        attempts.forEach(this::add);
        failures.replaceAll(each -> new Failure(each.atMs, each.record, each.site, -1));
    }

    Stream<AttemptRecord> records() {
        return failures.stream().map(Failure::record);
    }

    /** How many count against {@code maxAttempts}. */
    long counted() {
        return records().filter(AttemptRecord::counted).count();
    }

    long losses() {
        return records().filter(AttemptRecord::lost).count();
    }

    /** After a restart no node is available yet, so whether there are others is left to the first recheck. */
    void askForMaster(boolean recovering) {
        Avoidance avoidance = Avoidance.after(sites(), each -> recovering || leavesOthers(each.nodes()));
        avoidedUntilMs = context.nowMs() + avoidance.waitMs();
        ask(avoidance.nodes());
    }

    private void ask(Set<NodeId> nodes) {
        avoided = nodes;
        context.scheduler().ask(app.id(), launch.request().avoiding(nodes), 1);
        if (!nodes.isEmpty()) {
            recheck.setIn(
                    Avoidance.RECHECK_MS,
                    () -> ask(context.nowMs() < avoidedUntilMs && leavesOthers(nodes) ? nodes : Set.of()));
        }
    }

    private boolean leavesOthers(Set<NodeId> nodes) {
        return context.scheduler().hasNodesFor(app.id(), launch.request().avoiding(nodes), 1);
    }

    void granted(RMContainer master) {
        stopAsking();
        master.avoid(Avoidance.gpusOn(master.node().id(), sites()));
    }

    void stopAsking() {
        recheck.cancel();
        avoided = Set.of();
    }

    /** Counts against the other nodes on which it failed, once for each. */
    void succeededOn(@Nullable NodeId good) {
        Set<NodeId> done = new HashSet<>();
        for (Failure failure : failures) {
            FailureSite site = failure.site;
            RMNode node = site == null || site.node().equals(good)
                    ? null
                    : app.containers().node(site.node());
            if (site != null && node != null && done.add(node.id())) {
                node.suspension().strike(app.user(), site, failure.nodeVersion);
            }
        }
    }

    List<Reason> why() {
        return avoided.isEmpty()
                ? List.of()
                : List.of(Avoidance.reason("its master", avoided, avoidedUntilMs - context.nowMs()));
    }

    private List<FailureSite> sites() {
        return failures.stream().map(Failure::site).filter(Objects::nonNull).toList();
    }
}
