package dev.heddle.scheduler;

import dev.heddle.api.Placement;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.Ledger.App;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The documented limits, restated over a {@link Ledger} with no thought for speed. */
final class Rules {
    private final Ledger ledger;

    private final LongSupplier nowMs;

    Rules(Ledger ledger, LongSupplier nowMs) {
        this.nowMs = nowMs;
        this.ledger = ledger;
    }

    /**
     * Admits, one at a time, every application that no limit on running applications holds.
     *
     * @param lastAdmission orders the users of each leaf by their last admission or arrival
     */
    void admit(ToLongFunction<App> lastAdmission) {
        Map<List<String>, Long> turns = new HashMap<>();
        Comparator<App> byAge = Comparator.comparingInt(app -> app.id.number());
        Comparator<App> own =
                Comparator.<App>comparingInt(app -> -priority(app)).thenComparing(byAge);
        Comparator<App> across = Comparator.comparingInt(app -> countsAcrossUsers(app) ? -priority(app) : 0);
        Comparator<App> inTurns = across.thenComparingDouble(this::load)
                .thenComparingLong(
                        app -> turns.getOrDefault(List.of(app.queue, app.user), lastAdmission.applyAsLong(app)))
                .thenComparing(own);
        for (long turn = Integer.MAX_VALUE; ; turn++) {
            List<App> ready = ledger.apps.values().stream()
                    .filter(app -> !app.admitted && mayRun(app))
                    .toList();
            App first = Stream.concat(
                            ready.stream().filter(this::takesTurns).min(inTurns).stream(),
                            ready.stream().filter(app -> !takesTurns(app)).min(own).stream())
                    .min(across.thenComparing(byAge))
                    .orElse(null);
            if (first == null) {
                return;
            }
            boolean limited =
                    !Collections.disjoint(ledger.cluster.maxRunningAppsByUser().keySet(), List.of(first.user, "*"));
            App next = ready.stream()
                    .filter(app -> limited && app.user.equals(first.user) && priority(app) > priority(first))
                    .min(own)
                    .orElse(first);
            next.admitted = true;
            turns.put(List.of(next.queue, next.user), turn);
        }
    }

    private boolean takesTurns(App app) {
        return ledger.queues.get(app.queue).policy() != Policy.FIFO
                && inherited(app.queue, queue -> queue.fairness().between(), Fairness.Between.USERS)
                        == Fairness.Between.USERS;
    }

    private boolean countsAcrossUsers(App app) {
        return !takesTurns(app)
                || inherited(app.queue, queue -> queue.priorities().acrossUsers(), false);
    }

    private int priority(App app) {
        return Math.min(
                app.priority, inherited(app.queue, queue -> queue.priorities().max(), Integer.MAX_VALUE));
    }

    private double weight(String leaf, String user) {
        return inherited(leaf, queue -> queue.fairness().userWeights().get(user), 1.0);
    }

    private double load(App app) {
        long admitted = ledger.apps.values().stream()
                .filter(other -> other.admitted && other.queue.equals(app.queue) && other.user.equals(app.user))
                .count();
        double weight = weight(app.queue, app.user);
        return weight > 0 ? admitted / weight : 1e6 + admitted;
    }

    private boolean mayRun(App app) {
        Map<String, Integer> byUser = ledger.cluster.maxRunningAppsByUser();
        return isUnder(byUser.getOrDefault(app.user, byUser.get("*")), other -> other.user.equals(app.user))
                && Ledger.lineage(app.queue).stream()
                        .allMatch(path -> isUnder(ledger.queues.get(path).maxRunningApps(), other -> other.isIn(path)));
    }

    private boolean isUnder(Integer limit, Predicate<App> counts) {
        return limit == null
                || ledger.apps.values().stream()
                                .filter(app -> app.admitted)
                                .filter(counts)
                                .count()
                        < limit;
    }

    /** Whether no limit holds the request's next grant, and the nodes have room for all of it. */
    boolean couldStart(App app, ResourceRequest request) {
        return ledger.nodes.values().stream()
                                .mapToLong(node -> room(app, request, node))
                                .sum()
                        >= app.members(request)
                && brokenBy(app, request).isEmpty();
    }

    /** The limits that the request's next grant would pass. */
    List<String> brokenBy(App app, ResourceRequest request) {
        Grant grant = new Grant(app, request);
        List<String> broken = new ArrayList<>();
        BiConsumer<String, Boolean> check = (rule, passed) -> broken.addAll(passed ? List.of(rule) : List.of());
        check.accept("maxRunningApps", !app.admitted);
        check.accept("allowedLabels", grant.asksForForbiddenLabel());
        check.accept("userLimit", grant.passesUserLimit());
        for (String path : Ledger.lineage(app.queue)) {
            ResourceSpec largest = ledger.queues.get(path).maxContainer();
            Resources size = request.resources();
            check.accept("maxContainer of " + path, largest != null && !size.fitsIn(largest.over(size)));
            check.accept(
                    "max of " + path,
                    grant.passes(grant.in(path), resource -> ledger.limit(path, grant.exclusive, resource)));
            check.accept(
                    "maxMasterShare of " + path,
                    grant.passesMasterShare(
                            path, grant.in(path), resource -> ledger.max(path, grant.exclusive, resource)));
        }
        return broken;
    }

    /** How many more containers of the request the node may take. */
    long room(App app, ResourceRequest request, NodeSpec node) {
        Placement placement = request.placement();
        boolean named = placement.prefer().stream()
                .anyMatch(place ->
                        node.id().host().equals(place.host()) || node.rack().equals(place.rack()));
        boolean barred = app.blacklist.contains(node.id().host()) || app.blacklist.contains(node.rack());
        if (!node.available()
                || !node.labels().entrySet().containsAll(placement.labels().entrySet())
                || ledger.isExclusive(node.labels()) != ledger.isExclusive(placement.labels())
                || (node.drainAtMs() != NodeSpec.NO_DRAIN
                        && request.runLimitMs() > node.drainAtMs() - nowMs.getAsLong())
                || (barred && !request.master())
                || request.avoided().contains(node.id())
                || (!named && !placement.relaxLocality())) {
            return 0;
        }
        Predicate<Allocation> there = each -> each.node().equals(node.id());
        long count = (long) Objects.requireNonNullElse(placement.maxPerNode(), Integer.MAX_VALUE)
                - ledger.held(there.and(each -> each.app().equals(app.id)
                                && each.request().askId().equals(request.askId())))
                        .size();
        for (String resource : Ledger.RESOURCES) {
            long each = request.resources().amount(resource);
            if (each > 0) {
                count = Math.min(count, (node.resources().amount(resource) - ledger.used(resource, there)) / each);
            }
        }
        return Math.max(0, count);
    }

    /**
     * Whether the victim's queue is preemptible, and without all that is going still has its guarantee. That is judged
     * as shares are, by the dominant resource, among those that are taken.
     *
     * @param taken the victim, and what goes with it
     */
    boolean mayLose(Allocation victim, List<Allocation> taken, Predicate<Allocation> going) {
        String leaf = ledger.owner(victim).queue;
        boolean exclusive = ledger.isExclusive(victim);
        Predicate<Allocation> inPool = each -> ledger.owner(each).isIn(leaf) && ledger.isExclusive(each) == exclusive;
        List<String> guaranteed = Ledger.RESOURCES.stream()
                .filter(resource -> ledger.min(leaf, exclusive, resource) > 0)
                .filter(resource -> ledger.used(resource, inPool.and(taken::contains)) > 0)
                .toList();
        Predicate<String> isKept =
                resource -> ledger.used(resource, inPool.and(going.negate())) >= ledger.min(leaf, exclusive, resource);
        return inherited(leaf, queue -> queue.preemption().preemptible(), true)
                && (guaranteed.isEmpty() || guaranteed.stream().anyMatch(isKept));
    }

    /** Whether it is no master, and belongs to another user of a preemptible leaf in which the taker waits. */
    boolean mayLoseToUser(Allocation victim, String taker) {
        App loser = ledger.owner(victim);
        return inherited(loser.queue, queue -> queue.preemption().preemptible(), true)
                && !victim.request().master()
                && !loser.user.equals(taker)
                && ledger.apps.values().stream()
                        .anyMatch(app -> app.user.equals(taker)
                                && app.queue.equals(loser.queue)
                                && !app.waiting().isEmpty());
    }

    private <T> T inherited(String path, Function<QueueSettings, T> setting, T otherwise) {
        return Ledger.lineage(path).stream()
                .map(ledger.queues::get)
                .map(setting)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(otherwise);
    }

    /** The next container of a request, or its whole gang. Limits count what is held in its part of the cluster. */
    private final class Grant {
        private final App app;
        private final ResourceRequest request;
        private final boolean exclusive;

        Grant(App app, ResourceRequest request) {
            this.app = app;
            this.request = request;
            this.exclusive = ledger.isExclusive(request.placement().labels());
        }

        Predicate<Allocation> in(String path) {
            return each -> ledger.owner(each).isIn(path) && ledger.isExclusive(each) == exclusive;
        }

        boolean passes(Predicate<Allocation> counts, ToLongFunction<String> limit) {
            return Ledger.RESOURCES.stream().anyMatch(resource -> {
                long more = request.resources().amount(resource) * app.members(request);
                return more > 0 && ledger.used(resource, counts) + more > limit.applyAsLong(resource);
            });
        }

        boolean asksForForbiddenLabel() {
            List<String> allowed = inherited(app.queue, QueueSettings::allowedLabels, List.of("*"));
            return exclusive && Collections.disjoint(allowed, List.of("*", "arm", "arm=yes"));
        }

        boolean passesMasterShare(String path, Predicate<Allocation> counts, ToLongFunction<String> whole) {
            Predicate<Allocation> masters = counts.and(each -> each.request().master());
            double share = Stream.of(
                            ledger.partition(path, exclusive).maxMasterShare(),
                            ledger.queues.get(path).maxMasterShare(),
                            ledger.cluster.maxMasterShare())
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            return request.master()
                    && share < 1
                    && !ledger.held(masters).isEmpty()
                    && passes(masters, resource -> Ledger.part(whole.applyAsLong(resource), share));
        }

        boolean passesUserLimit() {
            UserLimit settings = ledger.queues.get(app.queue).userLimit();
            Predicate<Allocation> own =
                    in(app.queue).and(each -> ledger.owner(each).user.equals(app.user));
            if (settings == null
                    || ledger.held(own.and(
                                    each -> request.master() || !each.request().master()))
                            .isEmpty()) {
                return false;
            }
            double weight = weight(app.queue, app.user);
            double split = Math.min(
                    1, Math.max(weight * settings.minPercent() / 100, weight == 0 ? 0 : weight / busyWeight()));
            ToLongFunction<String> max = resource -> ledger.max(app.queue, exclusive, resource);
            ToLongFunction<String> byFactor = resource -> {
                long min = ledger.min(app.queue, exclusive, resource);
                return settings.factor() == null || min == 0
                        ? Long.MAX_VALUE
                        : Ledger.part(min, settings.factor() * weight);
            };
            ToLongFunction<String> limit =
                    resource -> Math.min(byFactor.applyAsLong(resource), Ledger.part(max.applyAsLong(resource), split));
            boolean narrower = Ledger.RESOURCES.stream()
                    .anyMatch(resource -> limit.applyAsLong(resource) < max.applyAsLong(resource));
            return passes(own, split < 1 ? limit : byFactor) || (narrower && passesMasterShare(app.queue, own, limit));
        }

        private double busyWeight() {
            Stream<App> holding = ledger.held(in(app.queue)).stream().map(ledger::owner);
            Stream<App> wanting = ledger.apps.values().stream()
                    .filter(other -> other.admitted && other.isIn(app.queue))
                    .filter(other -> other.waiting().stream()
                            .anyMatch(
                                    each -> ledger.isExclusive(each.placement().labels()) == exclusive));
            return Stream.concat(holding, wanting)
                    .map(other -> other.user)
                    .distinct()
                    .mapToDouble(user -> weight(app.queue, user))
                    .sum();
        }
    }
}
