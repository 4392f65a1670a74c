package dev.heddle.scheduler.explain;

import dev.heddle.api.AppId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The smallest change that removes an {@link Obstacle}. It is a value, so that tests can carry it out. */
public sealed interface Fix {
    /** Settings are written as the queue file has them. */
    String text();

    record AddNodes(long count, Resources size, Map<String, String> labels) implements Fix {
        @Override
        public String text() {
            Map<String, String> given = new LinkedHashMap<>(labels);
            given.keySet().removeIf(Capabilities::isCapability);
            boolean images = labels.containsKey(Capabilities.IMAGES);
            String runtime = labels.getOrDefault(Capabilities.IMAGE_RUNTIME, "Podman or Apptainer");
            return "add " + (count == 1 ? "a node" : count + " nodes") + " with at least " + ReasonText.size(size)
                    + (given.isEmpty() ? "" : ", labelled " + ReasonText.labels(given))
                    + (images ? ", whose agent finds " + runtime + " at its start" : "")
                    + (labels.containsKey(Capabilities.RPC)
                            ? ", running a NodeManager or `heddle agent --yarn-conf`"
                            : "");
        }
    }

    record AddAgents(AddNodes nodes) implements Fix {
        @Override
        public String text() {
            return nodes.text() + ", running `heddle agent`";
        }
    }

    record ReopenNodes(List<NodeId> nodes) implements Fix {
        @Override
        public String text() {
            return "bring " + ReasonText.some(nodes) + " back into service";
        }
    }

    record CancelDrains(List<NodeId> nodes) implements Fix {
        @Override
        public String text() {
            return "give tasks a timeout that, with their killGrace, ends before the drain, or resume "
                    + ReasonText.some(nodes);
        }
    }

    record FreeRoom(Map<NodeId, Resources> byNode) implements Fix {
        @Override
        public String text() {
            Resources sum = byNode.values().stream().reduce(Resources.NONE, Resources::plus);
            return "wait for " + ReasonText.size(sum) + " to come free on " + ReasonText.some(byNode.keySet())
                    + (byNode.size() == 1 ? ", or add a node" : ", or add nodes");
        }
    }

    record Shrink(ResourceRequest request, Map<String, Long> to) implements Fix {
        @Override
        public String text() {
            return "lower the resources of " + ReasonText.name(request) + " to " + ReasonText.setting(to)
                    + ", or add a larger node";
        }
    }

    /** For the growth of a container on this node. */
    record AwaitRoomOn(NodeId node) implements Fix {
        @Override
        public String text() {
            return "wait for room on " + node + ", or ask for a new container of the full size";
        }
    }

    record Unblacklist(List<String> names) implements Fix {
        @Override
        public String text() {
            return "take " + ReasonText.some(names) + " off the application's blacklist";
        }
    }

    record StopAvoiding(ResourceRequest request) implements Fix {
        @Override
        public String text() {
            return "wait a few seconds, until " + ReasonText.name(request) + " accepts the nodes where it failed";
        }
    }

    record AskForLabels(ResourceRequest request, Map<String, String> labels) implements Fix {
        @Override
        public String text() {
            return "add " + ReasonText.labels(labels) + " to the labels of " + ReasonText.name(request);
        }
    }

    record RelaxLocality(ResourceRequest request) implements Fix {
        @Override
        public String text() {
            return "set relaxLocality of " + ReasonText.name(request) + " to true";
        }
    }

    record RaiseMaxPerNode(ResourceRequest request, long to) implements Fix {
        @Override
        public String text() {
            return "raise maxPerNode of " + ReasonText.name(request) + " to " + to;
        }
    }

    /** A setting of a queue, which in a partition is under {@code partitions}. */
    private static String setting(String key, String queue, NodePool pool) {
        return key + (pool.isPartition() ? " under " + pool.label() + " in partitions" : "") + " of " + queue;
    }

    record RaiseMax(String queue, NodePool pool, Map<String, Long> to) implements Fix {
        @Override
        public String text() {
            return "raise " + setting("max", queue, pool) + " to " + ReasonText.setting(to);
        }
    }

    record RaiseMaxContainer(String queue, Map<String, Long> to) implements Fix {
        @Override
        public String text() {
            return "raise maxContainer of " + queue + " to " + ReasonText.setting(to);
        }
    }

    record AllowLabel(String queue, String label) implements Fix {
        @Override
        public String text() {
            return "add " + label + " to allowedLabels of " + queue;
        }
    }

    record RaiseUserLimit(String queue, UserLimit to) implements Fix {
        @Override
        public String text() {
            Double factor = to.factor();
            return "raise userLimit of " + queue + " to {minPercent: " + ReasonText.decimal(to.minPercent())
                    + (factor == null ? "" : ", factor: " + ReasonText.decimal(factor)) + "}";
        }
    }

    record RaiseMasterShare(String queue, NodePool pool, double to) implements Fix {
        @Override
        public String text() {
            return "raise " + setting("maxMasterShare", queue, pool) + " to " + ReasonText.decimal(to);
        }
    }

    record RaiseClusterMasterShare(double to) implements Fix {
        @Override
        public String text() {
            return "raise maxMasterShare under cluster to " + ReasonText.decimal(to);
        }
    }

    record RaiseRunningApps(String queue, int to) implements Fix {
        @Override
        public String text() {
            return "raise maxRunningApps of " + queue + " to " + to;
        }
    }

    record RaiseRunningAppsOfUser(String user, int to) implements Fix {
        @Override
        public String text() {
            return "raise maxRunningAppsByUser under cluster to " + user + ": " + to;
        }
    }

    record RaisePriority(int to) implements Fix {
        @Override
        public String text() {
            return "raise the application's priority to " + to + ", or wait for that one to get its containers";
        }
    }

    record RaiseUserWeight(String queue, String user) implements Fix {
        @Override
        public String text() {
            return "raise fairness.userWeights of " + queue + " to " + user + ": 1";
        }
    }

    record AwaitHolder(AppId app, ResourceRequest request) implements Fix {
        @Override
        public String text() {
            return "wait for " + ReasonText.name(request) + " of " + app + " to start, or add a node";
        }
    }

    record Backfill(ResourceRequest request, long runLimitMs, Fix otherwise) implements Fix {
        @Override
        public String text() {
            return otherwise.text() + "; or give its tasks a timeout that, with their killGrace, is at most "
                    + ReasonText.time(runLimitMs) + ", so that they are backfilled now";
        }
    }

    record Wait(long ms) implements Fix {
        @Override
        public String text() {
            return ms == 0 ? "wait a moment" : "wait up to " + ReasonText.time(ms);
        }
    }
}
