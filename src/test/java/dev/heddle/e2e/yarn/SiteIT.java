package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Resources;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A site's sizes, resource types, access lists and stored labels, as Hadoop's released libraries meet them. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class SiteIT {
    private static final String QUEUES = "capacity-scheduler.xml";
    private static final String ROOT = "yarn.scheduler.capacity.root.";

    @Test
    void theSitesRulesHold(Sandbox sandbox) {
        YarnCluster cluster = YarnCluster.stock(sandbox)
                .withRpcOnAgents()
                .set("core-site.xml", "hadoop.user.group.static.mapping.overrides", "ann=etl;bob=;eve=;boss=ops")
                .set("yarn-site.xml", "yarn.scheduler.minimum-allocation-mb", "768")
                .set("yarn-site.xml", "yarn.scheduler.maximum-allocation-mb", "3072")
                .set("yarn-site.xml", "yarn.scheduler.maximum-allocation-vcores", "16")
                .set("yarn-site.xml", "yarn.acl.enable", "true")
                .set("yarn-site.xml", "yarn.admin.acl", " ops")
                .set("yarn-site.xml", "yarn.node-labels.enabled", "true")
                .set("yarn-site.xml", "yarn.node-labels.fs-store.root-dir", "file://" + sandbox.path("labels"))
                .set("resource-types.xml", "yarn.resource-types", "yarn.io/gpu")
                .set("resource-types.xml", "yarn.resource-types.yarn.io/gpu.maximum-allocation", "2")
                .set(QUEUES, ROOT + "queues", "default")
                .set(QUEUES, ROOT + "acl_submit_applications", " etl")
                .set(QUEUES, ROOT + "acl_administer_queue", " ")
                .set(QUEUES, ROOT + "default.capacity", "100")
                .set(QUEUES, ROOT + "default.maximum-allocation-mb", "2304")
                .set(QUEUES, ROOT + "default.accessible-node-labels.core.capacity", "100")
                .set(QUEUES, ROOT + "accessible-node-labels.core.capacity", "100");
        cluster.startStock(StockSite.class.getName(), "labels")
                .awaitExit(YarnCluster.LIMIT)
                .output();
        assertThat(cluster.heddle("server", "--data-dir=server", "--yarn-conf=" + cluster.conf())
                        .stderr())
                .contains("set heddle.exclusive-node-labels to \"own\"");

        cluster.set("yarn-site.xml", "heddle.exclusive-node-labels", "own").start();
        assertThat(cluster.nodes())
                .extracting(node -> node.labels().get("partition"))
                .containsExactly("core", "own");
        assertThat(cluster.startStock(StockSite.class.getName(), "calls")
                        .awaitExit(YarnCluster.LIMIT)
                        .output()
                        .lines())
                .containsExactly(
                        "labels: [core=false, own=true]",
                        "types: [memory-mb, vcores, yarn.io/gpu]",
                        "largest: <memory:3072, vCores:4, yarn.io/gpu: 2>",
                        "large master: InvalidResourceRequestException",
                        "in the queue: <memory:2304, vCores:4, yarn.io/gpu: 2>",
                        "granted: [<memory:1536, vCores:1>]",
                        "large worker: InvalidResourceRequestException",
                        "stranger submits: YarnException",
                        "eve kills: YarnException",
                        "bob kills: done",
                        "boss kills: done",
                        "ann kills: done");
        assertThat(cluster.containers(cluster.awaitEnd("small").id()).get(0).resources())
                .isEqualTo(Resources.of(768, 0));
        assertThat(cluster.get("/apps/" + cluster.app("sizes").id() + "/why")).contains("1 gpu");
        assertThat(cluster.get("/apps/" + cluster.app("small").id() + "/spec")).contains("heddle/rpc");
        // The one container that is left is the worker of that application.
        assertThat(cluster.getFromRoot("/ws/v1/cluster/metrics")).contains("\"allocatedVirtualCores\":1,");
        assertThat(cluster.getFromRoot("/ws/v1/cluster/nodes")).contains("\"usedVirtualCores\":1,");
        assertThat(cluster.getFromRoot(
                        "/ws/v1/cluster/apps/" + cluster.app("sizes").id()))
                .contains("\"allocatedVCores\":1,");
        assertThat(cluster.getFromRoot("/jmx?qry=Hadoop:name=QueueMetrics,*"))
                .containsPattern("\"AllocatedVCores\" ?: ?1,");
    }
}
