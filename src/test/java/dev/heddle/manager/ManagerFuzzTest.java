package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.ProblemException;
import dev.heddle.fuzz.Fuzz;
import dev.heddle.fuzz.Samples;
import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.queuefile.QueueFile;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Whatever throws on the dispatcher makes the server drop its state, and whatever cannot be read back keeps it from
 * recovering. So each input is followed by work, time, a restart and the end of everything.
 */
class ManagerFuzzTest {
    private static final Caller ADMIN = new Caller("ops", List.of(), true);

    /** A node that runs a job's tasks, and a master that holds a grant. */
    private static final class Scene {
        final TestCluster cluster = new TestCluster();
        final TestNode node = cluster.node("n1", 8);
        final AppId job = cluster.run(job(tasks("work", 2).retries(1)));
        final TestMaster master = cluster.unmanagedMaster();
        final Object granted = master.ask(1).get(0).containerId();

        ResourceManager rm() {
            return cluster.rm;
        }

        <T> T fromNode(String text, Class<T> type) {
            return message(text, node.responseId, node.containerOf("work[0]"), type);
        }

        <T> T fromMaster(String text, Class<T> type) {
            return message(text, master.responseId, granted, type);
        }

        void playOut() {
            cluster.advance(Duration.ofSeconds(3));
            look();
            node.exitAll(1);
        }

        void look() {
            Json.write(cluster.call(rm().views().cluster()));
            Json.write(cluster.call(rm().views().queues()).get());
            Json.write(cluster.call(rm().views().nodes(null, 100)));
            List.copyOf(cluster.store.apps.keySet())
                    .forEach(id -> cluster.call(rm().clients().why(id)));
        }

        void restartAndEnd() {
            MemoryStore store = cluster.store;
            Stream.of(store.submissions, store.apps, store.attempts, store.asks, store.containers, store.nodes)
                    .flatMap(table -> table.values().stream())
                    .forEach(row -> Json.mapper().readValue(Json.text(row), row.getClass()));
            cluster.restart();
            cluster.advance(Duration.ofSeconds(1));
            look();
            List.copyOf(store.apps.keySet())
                    .forEach(id -> cluster.call(rm().clients().kill(ALICE, id, null)));
            cluster.heartbeats();
        }
    }

    @Test
    void specs() throws Exception {
        fuzz(
                Samples.SPECS,
                (scene, text) ->
                        scene.rm().submissions().submit(scene.cluster.submission(document(text, AppSpec.class), null)));
    }

    @Test
    void queueFiles() throws Exception {
        fuzz(
                Samples.QUEUE_FILES,
                (scene, text) ->
                        scene.rm().admin().applyQueueFile(ADMIN, QueueFile.parse(text.getBytes(UTF_8)), false));
    }

    @Test
    void changes() throws Exception {
        fuzz(
                Samples.APP_CHANGES,
                (scene, text) -> scene.rm().clients().change(ALICE, scene.job, document(text, AppChange.class)));
        fuzz(
                Samples.DRAINS,
                (scene, text) ->
                        scene.rm().nodeAdmin().drain(ADMIN, scene.node.id, document(text, DrainRequest.class)));
        fuzz(
                Samples.NODE_CHANGES,
                (scene, text) ->
                        scene.rm().nodeAdmin().override(ADMIN, scene.node.id, document(text, NodeChange.class)));
    }

    @Test
    void nodeMessages() throws Exception {
        fuzz(
                Samples.REGISTRATIONS,
                (scene, text) -> scene.rm().nodes().register(scene.fromNode(text, NodeRegistration.class)));
        fuzz(
                Samples.HEARTBEATS,
                (scene, text) -> scene.rm()
                        .nodes()
                        .heartbeat(scene.node.id, scene.fromNode(text, Heartbeat.class))
                        .thenAccept(reply -> scene.node.responseId = reply.responseId()));
    }

    @Test
    void masterMessages() throws Exception {
        fuzz(Samples.ALLOCATIONS, (scene, text) -> scene.master.send(scene.fromMaster(text, AllocateRequest.class)));
        fuzz(
                Samples.MASTER_ADDRESSES,
                (scene, text) -> scene.rm()
                        .masters()
                        .register(
                                scene.master.attempt, scene.master.token, scene.fromMaster(text, MasterAddress.class)));
        fuzz(
                Samples.FINISHES,
                (scene, text) -> scene.rm()
                        .masters()
                        .finish(scene.master.attempt, scene.master.token, scene.fromMaster(text, FinishRequest.class)));
    }

    private static void fuzz(List<String> samples, BiFunction<Scene, String, CompletableFuture<?>> send)
            throws Exception {
        Fuzz.run(25, samples, text -> {
            Scene scene = new Scene();
            CompletableFuture<?> reply;
            try {
                reply = send.apply(scene, text);
            } catch (ProblemException refused) {
                assertThat(refused.status()).isBetween(400, 499);
                assertThat(scene.rm().nextCommit())
                        .as("a refusal changes nothing")
                        .isEmpty();
                return false;
            }
            scene.cluster.call(reply);
            scene.playOut();
            scene.restartAndEnd();
            return true;
        });
    }

    private static <T> T document(String text, Class<T> type) {
        return Documents.read(text.getBytes(UTF_8), type);
    }

    private static <T> T message(String text, long responseId, Object container, Class<T> type) {
        String filled = text.replace("RESPONSE", Long.toString(responseId)).replace("CONTAINER", container.toString());
        return Json.read(filled.getBytes(UTF_8), type);
    }
}
