package dev.heddle.scheduler;

import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.Ledger.App;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.explain.Fix;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Does what a {@link Fix} says, no more, and through the calls that a user or an administrator has. */
final class Remedies {
    private final RandomCluster cluster;
    private final Ledger ledger;
    private int addedNodes;

    Remedies(RandomCluster cluster, Ledger ledger) {
        this.cluster = cluster;
        this.ledger = ledger;
    }

    void apply(App app, Fix fix) {
        if (fix instanceof Fix.AddNodes add) {
            for (long left = add.count(); left > 0; left--) {
                NodeId id = SmallCluster.id("added" + addedNodes++);
                cluster.putNode(new NodeSpec(id, "/r0", add.size(), add.labels(), true, "", NodeSpec.NO_DRAIN));
            }
        } else if (fix instanceof Fix.ReopenNodes reopen) {
            reopen.nodes().forEach(id -> openWithMore(id, Resources.NONE));
        } else if (fix instanceof Fix.CancelDrains cancel) {
            cancel.nodes().forEach(id -> openWithMore(id, Resources.NONE));
        } else if (fix instanceof Fix.FreeRoom free) {
            // Growing a node frees exactly the room that is named, which ending containers could not.
            free.byNode().forEach(this::openWithMore);
        } else if (fix instanceof Fix.Unblacklist unblacklist) {
            cluster.blacklist(app, List.of(), unblacklist.names());
        } else if (fix instanceof Fix.AwaitHolder await) {
            cluster.ask(ledger.apps.get(await.app()), await.request(), 0);
        } else if (fix instanceof Fix.RaisePriority raise) {
            app.priority = raise.to();
            cluster.scheduler.setPriority(app.id, raise.to());
        } else if (fix instanceof Fix.Backfill backfill) {
            ResourceRequest old = backfill.request();
            ResourceRequest brief = new ResourceRequest(
                    old.askId(), old.resources(), old.priority(), old.placement(), false, backfill.runLimitMs());
            cluster.ask(app, brief, app.outstanding.get(old.askId()));
            cluster.letPass(0);
        } else if (fix instanceof Fix.Wait wait) {
            cluster.letPass(wait.ms());
        } else {
            changeAsk(app, fix);
        }
    }

    private void changeAsk(App app, Fix fix) {
        if (fix instanceof Fix.Shrink shrink) {
            ResourceRequest old = shrink.request();
            askAgain(app, old, new ResourceSpec(shrink.to()).over(old.resources()), old.placement());
        } else if (fix instanceof Fix.RelaxLocality relax) {
            Placement old = relax.request().placement();
            Placement relaxed = new Placement(old.prefer(), true, old.labels(), old.gang(), old.maxPerNode());
            askAgain(app, relax.request(), relax.request().resources(), relaxed);
        } else if (fix instanceof Fix.StopAvoiding stop) {
            cluster.ask(
                    app,
                    stop.request().avoiding(Set.of()),
                    app.outstanding.get(stop.request().askId()));
        } else if (fix instanceof Fix.AskForLabels label) {
            ResourceRequest old = label.request();
            askAgain(app, old, old.resources(), old.placement().withLabels(label.labels()));
        } else if (fix instanceof Fix.RaiseMaxPerNode raise) {
            ResourceRequest old = raise.request();
            askAgain(app, old, old.resources(), old.placement().withMaxPerNode((int) raise.to()));
        } else {
            changeSettings(fix);
            cluster.scheduler.reconfigure(ledger.config());
        }
    }

    private void changeSettings(Fix fix) {
        if (fix instanceof Fix.RaiseMax raise) {
            changeIn(raise.queue(), raise.pool(), queue -> {
                Map<String, Share.Part> named = new HashMap<>(queue.max.named());
                raise.to().forEach((resource, amount) -> named.put(resource, new Share.Amount(amount)));
                queue.max = new Share(named, queue.max.others());
            });
        } else if (fix instanceof Fix.RaiseMaxContainer raise) {
            change(raise.queue(), queue -> queue.maxContainer = new ResourceSpec(raise.to()));
        } else if (fix instanceof Fix.AllowLabel allow) {
            change(
                    allow.queue(),
                    queue -> queue.allowedLabels = Stream.concat(queue.allowedLabels.stream(), Stream.of(allow.label()))
                            .toList());
        } else if (fix instanceof Fix.RaiseUserLimit raise) {
            change(raise.queue(), queue -> queue.userLimit = raise.to());
        } else if (fix instanceof Fix.RaiseUserWeight raise) {
            change(raise.queue(), queue -> {
                Fairness old = queue.fairness;
                Map<String, Double> weights = new HashMap<>(old.userWeights());
                weights.put(raise.user(), 1.0);
                queue.fairness = new Fairness(old.between(), weights, old.userHalfLife(), old.queueHalfLife());
            });
        } else if (fix instanceof Fix.RaiseMasterShare raise) {
            changeIn(raise.queue(), raise.pool(), queue -> queue.maxMasterShare = raise.to());
        } else if (fix instanceof Fix.RaiseClusterMasterShare raise) {
            ledger.cluster = ledger.cluster.with(settings -> settings.maxMasterShare = raise.to());
        } else if (fix instanceof Fix.RaiseRunningApps raise) {
            change(raise.queue(), queue -> queue.maxRunningApps = raise.to());
        } else if (fix instanceof Fix.RaiseRunningAppsOfUser raise) {
            Map<String, Integer> limits = new HashMap<>(ledger.cluster.maxRunningAppsByUser());
            limits.put(raise.user(), raise.to());
            ledger.cluster = ledger.cluster.with(settings -> settings.maxRunningAppsByUser = limits);
        } else {
            throw new AssertionError("no remedy for " + fix);
        }
    }

    private void change(String path, Consumer<QueueSettings.Builder> change) {
        ledger.queues.put(path, ledger.queues.get(path).with(change));
    }

    private void changeIn(String path, NodePool pool, Consumer<QueueSettings.Builder> change) {
        if (!pool.isPartition()) {
            change(path, change);
            return;
        }
        QueueSettings there = ledger.queues.get(path).in(pool.label()).with(change);
        PartitionSettings own = new PartitionSettings(there.min(), there.max(), there.weight(), there.maxMasterShare());
        change(path, queue -> queue.partitions = Map.of(pool.label(), own));
    }

    private void openWithMore(NodeId id, Resources more) {
        NodeSpec old = ledger.nodes.get(id);
        cluster.putNode(
                new NodeSpec(id, old.rack(), old.resources().plus(more), old.labels(), true, "", NodeSpec.NO_DRAIN));
    }

    private void askAgain(App app, ResourceRequest old, Resources size, Placement placement) {
        ResourceRequest changed =
                new ResourceRequest(old.askId(), size, old.priority(), placement, old.master(), old.runLimitMs());
        cluster.ask(app, changed.avoiding(old.avoided()), app.outstanding.get(old.askId()));
    }
}
