package dev.heddle.bench.growth;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.bench.load.QueueFiles;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.node.NodeFilter;
import dev.heddle.manager.node.NodeSummaries;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A full cluster whose jobs all want more. It has no store. */
public final class LiveScene implements Scene {
    private static final int SLOTS = 4;
    private static final int PAGE = 100;

    /** A prime, by which successive operations are spread over the nodes and the jobs. */
    private static final long STRIDE = 7919;

    private final Model model = new Model(Model.NO_STORE);
    private final List<Model.PlayedNode> nodes = new ArrayList<>();
    private final List<AppId> apps = new ArrayList<>();
    private final int queues;

    public LiveScene(int nodeCount, int appCount, int queues, int tasks) {
        this.queues = queues;
        model.applyQueues(QueueFiles.withLeaves(queues));
        for (int app = 0; app < appCount; app++) {
            apps.add(model.submit("ada", job(app, tasks)));
        }
        for (int node = 0; node < nodeCount; node++) {
            nodes.add(model.addNode(SLOTS));
        }
    }

    private AppSpec job(int number, int tasks) {
        return AppSpec.builder()
                .queue(QueueFiles.leaf(number % queues))
                .tasks(Model.tasks("work", tasks).build())
                .build();
    }

    @Override
    public List<Operation> operations() {
        NodeFilter absent = new NodeFilter(Set.of(), null, "absent");
        return List.of(
                Operation.onDispatcher("idle heartbeat", i -> pick(nodes, i).heartbeat(0)),
                Operation.onDispatcher("end and replace a container", this::turnOver),
                Operation.onDispatcher("submit and kill a job", i -> model.kill(model.submit("ada", job(i, 1)))),
                Operation.onDispatcher("a node leaves and joins", i -> {
                    pick(nodes, i).leave();
                    pick(nodes, i).register();
                }),
                Operation.onDispatcher(
                        "show a job", i -> model.call(rm -> rm.clients().show(pick(apps, i)))),
                Operation.onDispatcher(
                        "show the totals", i -> model.call(rm -> rm.views().cluster())),
                Operation.onDispatcher(
                        "a page of nodes",
                        i -> model.call(rm -> rm.views().nodes(nodes.get(0).id(), PAGE))),
                Operation.split("search the nodes", i -> {
                    NodeSummaries all = afterChange(i, rm -> rm.views().nodeSummaries());
                    return () -> all.find(absent, null, PAGE);
                }),
                Operation.split(
                        "all nodes by rack",
                        i -> afterChange(i, rm -> rm.views().nodeSummaries())::racks),
                Operation.split(
                        "all queues", i -> afterChange(i, rm -> rm.views().queues())),
                Operation.split(
                        "all queues in detail",
                        i -> afterChange(i, rm -> rm.views().queueDetails())),
                Operation.split(
                        "the metrics",
                        i -> afterChange(
                                        i,
                                        rm -> CompletableFuture.completedFuture(
                                                rm.views().snapshot()))
                                .queues()),
                Operation.onDispatcher(
                        "why a job waits",
                        i -> afterChange(i, rm -> rm.clients().why(pick(apps, i)))),
                Operation.onDispatcher(
                        "count all that waits",
                        i -> afterChange(i, rm -> {
                            rm.views().waitingScan().advance(() -> true);
                            return rm.views().waiting();
                        })));
    }

    /** Replaces a container first, so that the read cannot repeat its last answer. */
    private <T> T afterChange(int i, Function<ResourceManager, CompletableFuture<T>> read) {
        turnOver(i);
        return model.call(read);
    }

    private void turnOver(int i) {
        long before = model.granted();
        pick(nodes, i).heartbeat(1);
        if (model.granted() != before + 1) {
            throw new IllegalStateException("the end of a container led to " + (model.granted() - before) + " grants");
        }
    }

    private static <T> T pick(List<T> all, int i) {
        return all.get((int) (i * STRIDE % all.size()));
    }

    @Override
    public void close() {
        model.checkBooks();
    }
}
