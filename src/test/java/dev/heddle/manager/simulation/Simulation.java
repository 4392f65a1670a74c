package dev.heddle.manager.simulation;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Cluster;
import dev.heddle.api.NodeId;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.api.UserStanding;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.schedule.StoredSchedules;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.ChangeSet;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One seed's run: a period of work and faults, then one without faults in which everything must finish. */
final class Simulation {
    private static final int STORM_MS = 70_000;
    private static final int MAX_CALM_MS = 20 * 60_000;
    private static final int MAX_EVENTS = 1_000_000;

    /** Longer than any message is delayed, so that none arrives after the run is judged. */
    private static final int QUIET_MS = 13_000;

    final World world;
    final MemoryStore store = new MemoryStore();
    final Runs runs;
    final Ledger ledger;
    final FailureLedger failures;
    final Promises promises;
    final Network network;

    private final ModelStore realStore;
    private final ModelServer server;
    private final ModelUsers users;
    private final Map<NodeId, ModelAgent> agents = new LinkedHashMap<>();
    private final List<ModelMaster> masters = new ArrayList<>();
    private final ModelServices services;
    private int events;

    Simulation(long seed) {
        world = new World(seed);
        runs = new Runs(world, store);
        ledger = new Ledger(world, store, this::agent, runs);
        failures = new FailureLedger(world, store, runs);
        promises = new Promises(world, store, ledger);
        realStore = new ModelStore(world, store, this::committed);
        server = new ModelServer(world, realStore, this::nudge);
        network = new Network(world, server);
        users = new ModelUsers(this);
        services = new ModelServices(this, users);
        for (int number = world.between(2, 4); number >= 0; number--) {
            ModelAgent agent =
                    new ModelAgent(this, number == 0 ? Workload.POOL_HOST : "n" + number, world.between(3, 4));
            agents.put(agent.id, agent);
        }
    }

    void run() {
        server.boot();
        agents.values().forEach(ModelAgent::boot);
        users.applyQueueFile(this::planStorm);
        runFor(STORM_MS);

        world.stormy = false;
        world.log("the faults stop");
        long calmMs = world.nowMs();
        runFor(QUIET_MS);
        long deadlineMs = world.nowMs() + MAX_CALM_MS;
        while (!unfinished().isEmpty() && world.nowMs() < deadlineMs) {
            // A drain or a hold that was delayed may have arrived after its undoing.
            agents.keySet().stream().filter(this::isDrained).forEach(users::resume);
            store.apps.values().stream()
                    .filter(row -> row.live() && row.controls().heldBy() != null)
                    .forEach(row -> users.setHeld(row.app().id(), false));
            storedSchedules().forEach(users::deleteSchedule);
            services.killThoseThatStartedAgainSince(calmMs);
            runFor(3000);
        }
        world.check(unfinished().isEmpty(), "all work finishes once the faults stop", unfinished());
        world.throwIfViolated();
        agents.values()
                .forEach(agent -> world.check(
                        !agent.isInTouch()
                                || agent.gpus.withdrawn.equals(FailureLedger.withdrawnGpus(store.nodes.get(agent.id))),
                        "an agent learns which of its GPUs are withdrawn",
                        agent.id));
        server.checkManager();
        checkNothingIsAllocated(server.idleManager());
        realStore.checkTables();
        world.throwIfViolated();
    }

    private void runFor(long durationMs) {
        long endMs = world.nowMs() + durationMs;
        world.after(durationMs, () -> {});
        while (world.nowMs() < endMs) {
            if (server.nextTimerMs() < world.nextEventMs()) {
                server.runTimers();
            } else {
                world.runNextEvent();
            }
            world.check(++events < MAX_EVENTS, "time moves on");
            world.throwIfViolated();
        }
    }

    /** Each seed has its own mix, often without some kind of fault, since one kind can hide what another would show. */
    private void planStorm() {
        scatter(world.between(4, 9), STORM_MS * 2 / 3, users::submit);
        scatter(4, STORM_MS, users::show);
        sometimes(2, users::kill);
        sometimes(3, users::move);
        sometimes(2, users::hold);
        sometimes(2, users::changeLimits);
        sometimes(2, users::killTasks);
        if (world.oneIn(3)) {
            scatter(1, STORM_MS / 4, users::createSchedule);
        }
        sometimes(2, () -> users.drain(anyAgent().id));
        sometimes(3, () -> users.applyQueueFile(() -> world.met.add(Occurrence.QUEUE_FILE)));
        sometimes(4, server::crash);
        sometimes(3, () -> anyAgent().crash(false));
        sometimes(2, () -> anyAgent().crash(true));
        sometimes(1, () -> anyAgent().shutDown());
        sometimes(5, this::partition);
        if (world.oneIn(6)) {
            anyAgent().faulty = true;
            world.hasFaultyNode = true;
        }
        if (world.oneIn(4)) {
            anyAgent().gpus.dead = ModelGpus.IDS.get(0);
            world.hasFaultyNode = true;
        }
        sometimes(4, () -> users.setWithdrawn(anyAgent().id, !world.oneIn(3)));
        sometimes(6, this::crashAMaster);
        if (world.oneIn(3)) {
            scatter(1, STORM_MS / 4, services::submit);
            sometimes(4, services::changeCount);
        }
    }

    private void sometimes(int most, Runnable action) {
        scatter(world.oneIn(3) ? 0 : world.between(1, most), STORM_MS, action);
    }

    private void scatter(int times, int withinMs, Runnable action) {
        for (int i = 0; i < times; i++) {
            world.after(world.between(0, withinMs), () -> {
                if (world.stormy) {
                    action.run();
                }
            });
        }
    }

    private void partition() {
        String host = anyAgent().id.host();
        int expiryMs = (int) world.settings.nodeExpiry().toMillis();
        boolean beyondExpiry = world.oneIn(2);
        world.meet(beyondExpiry ? Occurrence.LONG_PARTITION : Occurrence.SHORT_PARTITION, host);
        network.cutOff(host, beyondExpiry ? world.between(expiryMs, 2 * expiryMs) : world.between(500, expiryMs / 2));
    }

    private void crashAMaster() {
        masters.removeIf(master -> !master.isAlive());
        if (!masters.isEmpty()) {
            world.pick(masters).crash();
        }
    }

    private List<Object> unfinished() {
        List<Object> unfinished = new ArrayList<>();
        store.apps.values().stream().filter(AppRecord::live).forEach(row -> unfinished.add(row.app()));
        agents.values().forEach(agent -> unfinished.addAll(agent.leftovers()));
        unfinished.addAll(storedSchedules());
        if (users.areWaiting() || server.idleManager() == null) {
            unfinished.add("a request or a commit");
        }
        return unfinished;
    }

    List<String> storedSchedules() {
        return store.settings.values().stream()
                .filter(setting -> setting.name().startsWith(StoredSchedules.SPECS))
                .flatMap(setting -> StoredSchedules.needsIn(setting).stream())
                .map(each -> each.spec().name())
                .sorted()
                .toList();
    }

    private void checkNothingIsAllocated(ResourceManager manager) {
        String rule = "the accounting returns to zero";
        ClusterSnapshot snapshot = manager.views().snapshot();
        Cluster totals = snapshot.cluster();
        world.check(totals.used().isZero() && totals.pending().isZero(), rule, totals);
        world.check(totals.containers() + totals.acceptedApps() + totals.runningApps() == 0, rule, totals);
        for (QueueInfo queue : snapshot.queues().get()) {
            world.check(
                    queue.used().isZero() && queue.pending().isZero() && queue.admittedApps() + queue.heldApps() == 0,
                    rule,
                    queue);
        }
        store.containers.values().forEach(row -> world.check(!row.live(), rule, row));
        world.check(store.asks.isEmpty(), rule, store.asks.keySet());
        checkCharges();
        checkPastUse(manager);
    }

    private void checkPastUse(ResourceManager manager) {
        List<UserStanding> standings = manager.views().standings().join().get();
        standings.forEach(user -> world.check(
                user.used().isZero() && user.pastShare() >= 0 && Double.isFinite(user.standing()),
                "a user's standing is past use alone in the end",
                user));
        for (String user : List.of("ana", "bo")) {
            String key = Stream.of("root.prod", user)
                    .map(name -> Base64.getUrlEncoder().encodeToString(name.getBytes(StandardCharsets.UTF_8)))
                    .collect(Collectors.joining("/"));
            boolean stored = store.settings.values().stream()
                    .anyMatch(setting -> setting.value().contains(key));
            world.check(
                    !stored || standings.stream().anyMatch(each -> each.cursor().equals("root.prod.." + user)),
                    "stored past use outlives every server",
                    user);
        }
    }

    /** An application's own figure is rounded to a thousandth each time that it is recovered. */
    private void checkCharges() {
        double held = store.apps.values().stream()
                .mapToDouble(row -> row.app().resourceSeconds().getOrDefault(Resources.VCORES, 0.0))
                .sum();
        double charged = store.charges.stream()
                .filter(charge -> charge.resource().equals(Resources.VCORES))
                .mapToDouble(charge -> charge.seconds().doubleValue())
                .sum();
        world.check(Math.abs(held - charged) < 0.05, "all that was held is charged once", held + " against " + charged);
    }

    private void committed(ChangeSet changes) {
        ledger.committed(changes);
        failures.committed(changes);
        promises.checkAll();
    }

    private void nudge(NodeId node) {
        if (network.reaches(node.host()) && !(world.stormy && world.oneIn(10))) {
            agent(node).wake();
        }
    }

    ModelMaster startMaster(String host, AttemptId attempt, String token, Consumer<Integer> onExit) {
        ModelMaster master = new ModelMaster(this, host, attempt, token, onExit);
        masters.add(master);
        master.register();
        return master;
    }

    ModelAgent agent(NodeId id) {
        return agents.get(id);
    }

    private ModelAgent anyAgent() {
        return world.pick(List.copyOf(agents.values()));
    }

    boolean isDrained(NodeId node) {
        return store.nodes.containsKey(node) && store.nodes.get(node).node().drain() != null;
    }

    boolean isStoredAs(NodeId node, String instanceId) {
        return instanceId.equals(store.nodes.get(node).instanceId());
    }
}
