package dev.heddle.manager.master;

import dev.heddle.api.Ask;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Footprint;
import dev.heddle.api.Launch;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.Placement;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.manager.container.ContainerWork;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt's asks. Totals are cumulative: the number still wanted is the total minus the number granted. */
final class MasterAsks {
    /** Satisfied asks count too: they are remembered because their ids may be sent again. */
    private static final int MAX_IDS = 1_000_000;

    private static final int ASK_BYTES = 384;

    /** The scheduler's memory for an ask that is still open. */
    private static final int OPEN_ASK_BYTES = 768;

    private final RMContext context;
    private final AttemptId attempt;
    private final Map<String, Entry> byId = new LinkedHashMap<>();
    private int open;
    private long bytes;
    private boolean paused;

    /** One ask. Only what the master cannot send again after a restart is stored. */
    final class Entry implements Durable {
        private ResourceRequest request;
        private @Nullable Launch launch;
        private int total;
        private int granted;
        private long askedAtMs;
        private long requestBytes;
        private long launchBytes;

        private Entry(ResourceRequest request) {
            this.request = request;
        }

        ContainerWork work() {
            Launch current = launch;
            return current == null ? ContainerWork.STARTED_BY_MASTER : ContainerWork.launching(() -> current);
        }

        long askedAtMs() {
            return askedAtMs;
        }

        private void measure() {
            bytes -= requestBytes + launchBytes;
            requestBytes = bytesOf(request.askId(), request.resources(), request.placement());
            launchBytes = launch == null ? 0 : Footprint.of(launch);
            bytes += requestBytes + launchBytes;
        }

        private void ask() {
            context.scheduler().ask(attempt.app(), request, paused ? 0 : Math.max(0, total - granted));
        }

        /** As its master last sent it, without the launch. */
        Ask asSent() {
            return Ask.of(request.askId(), total, request.resources())
                    .withPriority(request.priority())
                    .withPlacement(request.placement());
        }

        boolean isOpen() {
            return total > granted;
        }

        @Override
        public void save(ChangeSetBuilder out) {
            out.asks.add(record());
        }

        AskRecord record() {
            return new AskRecord(attempt, request.askId(), request.resources(), request.priority(), granted, launch);
        }
    }

    MasterAsks(RMContext context, AttemptId attempt) {
        this.context = context;
        this.attempt = attempt;
    }

    static ResourceRequest request(String askId, Resources resources, int priority, Placement placement) {
        return new ResourceRequest(askId, resources, priority, placement, false, ResourceRequest.UNLIMITED);
    }

    void recover(AskRecord stored) {
        Entry entry = new Entry(request(stored.id(), stored.resources(), stored.priority(), Placement.ANYWHERE));
        entry.launch = stored.launch();
        entry.total = stored.granted();
        entry.granted = stored.granted();
        entry.measure();
        byId.put(stored.id(), entry);
    }

    /** Throws if {@link #update} could not accept every ask, and changes nothing. Returns the memory they would add. */
    long check(List<Ask> asks, String queue) {
        Set<String> ids = new HashSet<>();
        int openAfter = open;
        int idsAfter = byId.size();
        long more = 0;
        for (Ask ask : asks) {
            if (!ids.add(ask.id())) {
                throw ProblemException.invalid("asks has the id \"" + ask.id() + "\" twice; send each once");
            }
            if (ask.launch() != null) {
                LaunchLimits.check("the launch of ask \"" + ask.id() + "\"", ask.launch());
            }
            Entry entry = byId.get(ask.id());
            more += bytesOf(ask.id(), ask.resources(), ask.placement()) - (entry == null ? 0 : entry.requestBytes);
            if (ask.launch() != null) {
                more += Footprint.of(ask.launch()) - (entry == null ? 0 : entry.launchBytes);
            }
            if (entry == null) {
                context.scheduler().placement().checkSize(queue, ask.resources());
                idsAfter++;
                openAfter += ask.total() > 0 ? 1 : 0;
            } else {
                checkUnchanged(entry, ask);
                openAfter += (ask.total() > entry.granted ? 1 : 0) - (entry.isOpen() ? 1 : 0);
            }
        }
        if (openAfter > Ask.MAX_OPEN || idsAfter > MAX_IDS) {
            throw ProblemException.invalid(
                    "asks would leave " + openAfter + " open and " + idsAfter + " in all, above the limits of "
                            + Ask.MAX_OPEN + " and " + MAX_IDS + "; raise the total of one ask instead of adding ids");
        }
        return more + (long) OPEN_ASK_BYTES * (openAfter - open);
    }

    private static long bytesOf(String id, Resources resources, Placement placement) {
        return ASK_BYTES + Footprint.of(id) + Footprint.of(resources) + Footprint.of(placement);
    }

    long bytes() {
        return bytes + (long) OPEN_ASK_BYTES * open;
    }

    /** Paused asks are kept, but get no grants. */
    void setPaused(boolean pause) {
        if (paused != pause) {
            paused = pause;
            byId.values().stream().filter(Entry::isOpen).forEach(Entry::ask);
        }
    }

    private static void checkUnchanged(Entry entry, Ask ask) {
        if (!entry.request.resources().equals(ask.resources())) {
            throw ProblemException.invalid("the resources of ask \"" + ask.id() + "\" are " + entry.request.resources()
                    + " and cannot become " + ask.resources() + "; use a new id");
        }
    }

    /** Only a master that speaks Hadoop RPC can start a container on a NodeManager, and it can start none on an agent without that port. */
    void update(Ask ask, boolean overRpc) {
        Entry known = byId.get(ask.id());
        Launch launch = ask.launch() == null && known != null ? known.launch : ask.launch();
        Placement placement = overRpc && launch == null
                ? Capabilities.narrowToRpc(ask.placement())
                : Capabilities.narrow(ask.placement(), launch);
        ResourceRequest request =
                request(ask.id(), ask.resources(), ask.priority(), placement).needingAgent(!overRpc || launch != null);
        Entry entry = byId.computeIfAbsent(ask.id(), id -> new Entry(request));
        boolean changed = entry.requestBytes == 0;
        if (!entry.request.equals(request)) {
            entry.request = request;
            changed = true;
        }
        // An ask that is sent again without its launch keeps it, so a master need not repeat a large one.
        if (ask.launch() != null && !ask.launch().equals(entry.launch)) {
            entry.launch = ask.launch();
            context.journal().changed(entry);
            changed = true;
        }
        if (changed) {
            entry.measure();
        }
        boolean wasOpen = entry.isOpen();
        entry.total = ask.total();
        if (entry.isOpen() != wasOpen) {
            open += wasOpen ? -1 : 1;
            entry.askedAtMs = context.nowMs();
        }
        entry.ask();
    }

    Entry countGrant(String askId) {
        Entry entry = Objects.requireNonNull(byId.get(askId), askId);
        entry.granted++;
        if (!entry.isOpen()) {
            open--;
        }
        context.journal().changed(entry);
        return entry;
    }

    /** What a recovered container runs. */
    ContainerWork workOf(ContainerRecord stored) {
        Entry entry = byId.get(stored.container().askId());
        boolean ours = stored.container().id().attempt().equals(attempt);
        return entry != null && ours && stored.launchedByServer() ? entry.work() : ContainerWork.STARTED_BY_MASTER;
    }

    /** The asks that are open, or have one of these ids. */
    List<Entry> openOr(Set<String> ids) {
        return byId.values().stream()
                .filter(entry -> entry.isOpen() || ids.contains(entry.request.askId()))
                .toList();
    }

    int openCount() {
        return open;
    }

    Map<String, Integer> grantedById() {
        Map<String, Integer> granted = new LinkedHashMap<>();
        byId.forEach((id, entry) -> granted.put(id, entry.granted));
        return granted;
    }
}
