package dev.heddle.server.yarnrest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.scheduler.QueueDetail;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A cluster of 1000 MiB, of which prod is guaranteed 600; ad and bi have no guarantee, and weigh 3 and 1. */
class SchedulerShapesTest {
    private final QueueSnapshot tree = new QueueSnapshot(
            List.of(
                    queue("root", false, 1, 1000, 300, List.of()),
                    queue("root.prod", false, 1, 600, 300, List.of()),
                    queue(
                            "root.prod.etl",
                            true,
                            1,
                            150,
                            300,
                            List.of(new QueueDetail.User(
                                    "ann", 3, 1, 3, memory(300), memory(100), memory(50), 5, memory(1000), 1))),
                    queue("root.ad", true, 3, 0, 0, List.of()),
                    queue("root.bi", true, 1, 0, 0, List.of())),
            memory(500),
            YarnVcores.ONE_EACH);

    @Test
    void capacitiesArePercentagesOfTheParentAndOfTheCluster() {
        JsonNode root = new CapacitySchedulerJson(tree, true, 0).schedulerInfo();
        JsonNode etl = root.at("/queues/queue/0/queues/queue/0");

        assertThat(etl.path("queueName").asString()).isEqualTo("etl");
        assertThat(Stream.of("capacity", "absoluteCapacity", "usedCapacity", "absoluteUsedCapacity")
                        .map(name -> etl.path(name).asInt()))
                .containsExactly(25, 15, 200, 30);
        assertThat(etl.at("/users/user/0/numPendingApplications").asInt()).isEqualTo(2);
        assertThat(root.at("/queues/queue")
                        .valueStream()
                        .map(queue -> queue.path("capacity").asInt()))
                .containsExactly(60, 30, 10);
    }

    @Test
    void eachContainerThatAUserWaitsForCountsAsOneVcore() {
        JsonNode ann = new CapacitySchedulerJson(tree, true, 0)
                .schedulerInfo()
                .at("/queues/queue/0/queues/queue/0/users/user/0");

        assertThat(ann.at("/resources/resourceUsagesByPartition/0/pending/vCores")
                        .asInt())
                .isEqualTo(5);
    }

    @Test
    void steadyFairSharesFollowWeightsAboveGuarantees() {
        JsonNode queues = new FairSchedulerJson(tree).schedulerInfo().at("/rootQueue/childQueues/queue");
        JsonNode etl = queues.at("/0/childQueues/queue/0");

        assertThat(queues.valueStream()
                        .map(queue -> queue.at("/steadyFairResources/memory").asInt()))
                .containsExactly(600, 300, 100);
        assertThat(etl.path("type").asString()).isEqualTo("fairSchedulerLeafQueueInfo");
        assertThat(etl.path("numActiveApps").asInt()).isOne();
        assertThat(etl.at("/maxContainerAllocation/memory").asInt()).isEqualTo(500);
    }

    private static QueueDetail queue(
            String path, boolean leaf, double weight, long min, long used, List<QueueDetail.User> users) {
        int apps = used > 0 ? 3 : 0;
        QueueInfo info = new QueueInfo(
                path,
                leaf,
                "fair",
                weight,
                memory(min),
                memory(1000),
                memory(used),
                Resources.NONE,
                memory(used),
                apps,
                0,
                apps,
                false,
                List.of());
        return new QueueDetail(
                info,
                QueueSettings.DEFAULT,
                false,
                false,
                false,
                true,
                0.5,
                new ResourceSpec(Map.of()),
                List.of("*"),
                Priorities.INHERITED,
                Lifetimes.INHERITED,
                Resources.NONE,
                0,
                users);
    }

    private static Resources memory(long mebibytes) {
        return Resources.of(mebibytes, 0);
    }
}
