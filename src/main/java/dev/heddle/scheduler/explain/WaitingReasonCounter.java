package dev.heddle.scheduler.explain;

import dev.heddle.api.AppId;
import dev.heddle.api.Reason;
import dev.heddle.api.Waiting;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Counts applications and their containers by their most binding reasons, one application at a time, so that other work can go on in between. An
 * explanation costs a pass over the nodes, so applications that the scheduler cannot tell apart share one.
 */
public final class WaitingReasonCounter {
    private static final int MAX_EXAMPLES = 5;

    private record Likeness(LeafUser leafUser, boolean admitted, int priority, List<Explainer.AskKind> asks) {}

    private static final class Sum {
        int apps;
        long containers;
        final PendingResources resources = new PendingResources();
        final Map<String, Integer> queues = new HashMap<>();
        final List<AppId> examples = new ArrayList<>();
    }

    private final SchedulerView view;
    private final Explainer explainer;
    private final Map<Likeness, Map<Explainer.AskKind, Obstacle.Code>> explained = new HashMap<>();
    private final Map<String, Sum> byCode = new TreeMap<>();

    public WaitingReasonCounter(SchedulerView view) {
        this.view = view;
        this.explainer = new Explainer(view);
    }

    /** @param otherwise its reasons if it wants no container; with none of those, it is not counted */
    public void add(AppId id, Supplier<List<Reason>> otherwise) {
        SchedulerApp app = view.apps().get(id);
        if (app == null) {
            return;
        }
        List<Demand> wanted = app.waitingDemands();
        if (wanted.isEmpty()) {
            otherwise.get().stream().findFirst().ifPresent(reason -> countApp(reason.code(), app));
            return;
        }
        Map<Explainer.AskKind, Obstacle.Code> codes = codesOf(app, wanted);
        countApp(Collections.min(codes.values()).name(), app);
        // Of very many kinds of ask only the first are examined, and the others wait behind them.
        Obstacle.Code unexamined = Collections.max(codes.values());
        for (Demand demand : wanted) {
            Sum sum = sumWith(
                    codes.getOrDefault(new Explainer.AskKind(demand), unexamined)
                            .name(),
                    app);
            sum.containers += demand.outstanding();
            sum.resources.add(demand.request().resources(), demand.outstanding());
        }
    }

    public List<Waiting.Group> groups() {
        return byCode.entrySet().stream()
                .map(entry -> group(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingInt(Waiting.Group::apps).reversed())
                .toList();
    }

    private Map<Explainer.AskKind, Obstacle.Code> codesOf(SchedulerApp app, List<Demand> wanted) {
        if (!Explainer.arePlain(app, wanted)) {
            return explainer.mostBinding(app);
        }
        List<Explainer.AskKind> asks =
                wanted.stream().map(Explainer.AskKind::new).toList();
        return explained.computeIfAbsent(
                new Likeness(app.leafUser(), app.admitted(), app.priority(), asks),
                unused -> explainer.mostBinding(app));
    }

    private void countApp(String code, SchedulerApp app) {
        Sum sum = sumWith(code, app);
        sum.apps++;
        sum.queues.merge(app.queue().path(), 1, Integer::sum);
    }

    /** The sum for that reason, of which the application is then an example if there are few. */
    private Sum sumWith(String code, SchedulerApp app) {
        Sum sum = byCode.computeIfAbsent(code, unused -> new Sum());
        if (sum.examples.size() < MAX_EXAMPLES && !sum.examples.contains(app.id())) {
            sum.examples.add(app.id());
        }
        return sum;
    }

    private static Waiting.Group group(String code, Sum sum) {
        Map<String, Integer> queues = new LinkedHashMap<>();
        sum.queues.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .forEach(queue -> queues.put(queue.getKey(), queue.getValue()));
        return new Waiting.Group(
                code, sum.apps, sum.containers, sum.resources.total(), queues, List.copyOf(sum.examples));
    }
}
