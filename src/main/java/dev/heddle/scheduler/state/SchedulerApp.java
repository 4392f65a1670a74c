package dev.heddle.scheduler.state;

import dev.heddle.api.AppId;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scheduler's state for one application: its queue, demands, allocations and usage. */
public final class SchedulerApp implements Schedulable {
    final AppId id;
    final String user;
    final RunQueue.Ticket ticket;
    /** Its entry in its {@link LeafUser}'s run queue, which is used where users take turns or have a limit. */
    final RunQueue.Ticket userTicket;
    /** Its demands that want something and are not blocked. */
    final RunQueue runQueue = new RunQueue();

    /** {@link LargestHolders} knows that it has changed, which spares each grant a lookup. */
    boolean awaitsRanking;

    /** How many reservations its demands have, without those of preemption. */
    int reservations;

    /** By ask id. */
    final Map<String, Demand> demands = new LinkedHashMap<>();
    /** Oldest first. */
    final AllocationChain allocations = new AllocationChain();

    final ResourceVector used = new ResourceVector();
    final PendingResources pending = new PendingResources();
    final Blacklist blacklist = new Blacklist();
    Queue queue;
    LeafUser leafUser;
    int priority;
    /** Its share of the cluster, as {@link SchedulingOrder} last computed it. */
    double share;
    /** Whether it has passed the limits on running applications, which then never hold it back again. */
    boolean admitted;
    /** Whether it stays out of the line for admission, since it could not use a place. */
    boolean dormant;
    /** Whether any of its allocations, present or past, was marked {@link Allocation#longRunning}. */
    boolean hasHadLongRunning;

    public SchedulerApp(AppId id, LeafUser leafUser, int priority, boolean admitted) {
        this.id = id;
        this.user = leafUser.user;
        this.leafUser = leafUser;
        this.queue = leafUser.queue;
        this.priority = priority;
        this.admitted = admitted;
        this.ticket = new RunQueue.Ticket(this, id.cluster(), id.number());
        this.userTicket = new RunQueue.Ticket(this, id.cluster(), id.number());
    }

    public AppId id() {
        return id;
    }

    public String user() {
        return user;
    }

    /** Where users take turns, it compares only with those of the same user. */
    public RunQueue.Ticket ticket() {
        return queue.rules.byUser ? userTicket : ticket;
    }

    public Map<String, Demand> demands() {
        return Collections.unmodifiableMap(demands);
    }

    public AllocationChain allocations() {
        return allocations;
    }

    public ResourceVector used() {
        return used;
    }

    public PendingResources pending() {
        return pending;
    }

    /** How many containers {@link #pending} is the sum of. */
    public long pendingContainers() {
        return demands.values().stream().mapToLong(demand -> demand.outstanding).sum();
    }

    public Blacklist blacklist() {
        return blacklist;
    }

    public Queue queue() {
        return queue;
    }

    public LeafUser leafUser() {
        return leafUser;
    }

    /** No higher than its queue's maximum, which may have fallen since the priority was set. */
    public int priority() {
        return Math.min(priority, queue.rules.maxPriority);
    }

    /** The priority that counts against other users' applications. */
    public int priorityAcrossUsers() {
        return queue.rules.priorityAcrossUsers ? priority() : 0;
    }

    /** Whether its priority puts it before another application of the same leaf. */
    public boolean hasPriorityOver(SchedulerApp other) {
        return (queue.rules.priorityAcrossUsers || user.equals(other.user)) && priority() > other.priority();
    }

    public boolean dormant() {
        return dormant;
    }

    public int reservations() {
        return reservations;
    }

    public boolean admitted() {
        return admitted;
    }

    public boolean hasHadLongRunning() {
        return hasHadLongRunning;
    }

    /** It must be out of its old queue's accounting, admission and run queues. */
    public void moveTo(Queue leaf) {
        queue = leaf;
        leafUser = leaf.obtainUser(user);
    }

    public @Nullable Demand demand(String askId) {
        return demands.get(askId);
    }

    public void addDemand(Demand demand) {
        demands.put(demand.request.askId(), demand);
    }

    /** Its demands that want more containers. */
    public List<Demand> waitingDemands() {
        return demands.values().stream()
                .filter(demand -> demand.outstanding > 0)
                .toList();
    }

    public void removeDemand(Demand demand) {
        demands.remove(demand.request.askId());
    }

    long tier() {
        return -(long) priority();
    }

    @Override
    public @Nullable Demand next(ShapeSet shapes) {
        return runQueue.next(shapes);
    }
}
