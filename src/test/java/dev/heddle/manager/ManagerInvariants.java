package dev.heddle.manager;

import dev.heddle.api.Node;
import dev.heddle.api.Resources;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.node.NodeSummary;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.StateCounts;
import dev.heddle.scheduler.InvariantChecker;
import dev.heddle.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recomputes the resource totals and state counts, and lists each one that differs from the maintained value. */
public final class ManagerInvariants {
    private ManagerInvariants() {}

    public static List<String> of(ResourceManager manager) {
        RMContext context = manager.views().context;
        NodeRegistry nodes = manager.views().nodes;
        AppRegistry apps = manager.views().apps;
        Scheduler scheduler = context.scheduler();
        List<String> faults = new ArrayList<>(InvariantChecker.of(scheduler));
        for (RMNode node : nodes.all()) {
            compare(
                    faults,
                    node.id(),
                    sum(node.containers()),
                    node.isGone() ? Resources.NONE : scheduler.used(node.id()));
        }
        List<NodeSummary> kept = nodes.summaries().where(node -> true).toList();
        if (!kept.equals(nodes.all().stream()
                .map(node -> summarize(node.view(), scheduler))
                .toList())) {
            faults.add("the summaries of the nodes are out of date: " + kept);
        }
        apps.live().forEach(app -> {
            compare(faults, app.id(), sum(app.containers().all()), InvariantChecker.used(scheduler, app.id()));
            compare(
                    faults,
                    app.id(),
                    sum(app.containers().all()),
                    app.containers().meter().held());
        });
        recount(faults, nodes.all().stream().map(RMNode::state), context.nodeStates());
        recount(faults, apps.live().map(RMApp::shownState), context.liveAppStates());
        return faults;
    }

    private static <S> void recount(List<String> faults, Stream<S> states, StateCounts<S> kept) {
        Map<S, Integer> found = states.collect(Collectors.toMap(state -> state, state -> 1, Integer::sum));
        if (!found.equals(kept.all())) {
            faults.add("there are " + found + ", but they are counted as " + kept.all());
        }
    }

    private static void compare(List<String> faults, Object holder, Resources held, Resources accounted) {
        if (!held.equals(accounted)) {
            faults.add(holder + " has containers of " + held + ", but is accounted as " + accounted);
        }
    }

    private static NodeSummary summarize(Node node, Scheduler scheduler) {
        double load = Math.round(scheduler.load(node.id()) * 1000) / 1000.0;
        return new NodeSummary(node.id(), node.state(), node.rack(), node.labels(), node.resources(), load);
    }

    private static Resources sum(List<RMContainer> containers) {
        return containers.stream().map(RMContainer::resources).reduce(Resources.NONE, Resources::plus);
    }
}
