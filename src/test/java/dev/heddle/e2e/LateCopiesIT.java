package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Headers;
import dev.heddle.api.HostLists;
import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A proxy loses the client's first copy of each call, passes on the retry, and delivers that first copy at the end. */
@ExtendWith(RealProcesses.class)
class LateCopiesIT {
    @Test
    void aLateCopyDoesNotUndoANewerCall(TestCluster cluster) {
        HeddleClient client = cluster.client();
        NodeId a = cluster.node("a").id();
        AppId job = cluster.submit("tasks: [{labels: {absent: label}, command: 'true'}]");
        String queues = client.queueFile().text();
        HostLists hosts = client.hostLists();
        try {
            Runnable drain = withLateCopy(cluster, via -> via.drain(a, new DrainRequest(null, null)));
            Runnable resume = withLateCopy(cluster, via -> via.resume(a));
            drain.run();
            assertThat(client.node(a).state()).isEqualTo(Node.State.RUNNING);
            client.drain(a, new DrainRequest(null, null));
            resume.run();
            assertThat(client.node(a).state()).isNotEqualTo(Node.State.RUNNING);

            Runnable reset = withLateCopy(cluster, via -> via.change(a, NodeChange.RESET));
            cluster.http()
                    .send("PATCH", "/nodes/" + a, "{\"labels\": {\"newer\": \"yes\"}}")
                    .json();
            reset.run();
            assertThat(client.node(a).labels()).containsKey("newer");

            Runnable priority = withLateCopy(cluster, via -> via.change(job, new AppChange(null, 1, null)));
            client.change(job, new AppChange(null, 2, null));
            priority.run();
            assertThat(client.app(job).priority()).isEqualTo(2);

            Runnable file = withLateCopy(cluster, via -> via.applyQueueFile(queues + "\n"));
            client.applyQueueFile(queues);
            file.run();
            assertThat(client.queueFile().text()).isEqualTo(queues);

            Runnable lists = withLateCopy(cluster, via -> via.setHostLists(new HostLists(List.of(), List.of("gone"))));
            client.setHostLists(hosts);
            lists.run();
            assertThat(client.hostLists()).isEqualTo(hosts);
        } finally {
            client.kill(job, null);
            client.resume(a);
            client.change(a, NodeChange.RESET);
        }
    }

    /** Makes the call, and returns the delivery of its first copy. */
    private static Runnable withLateCopy(TestCluster cluster, Consumer<HeddleClient> call) {
        try (ScriptedServer proxy = new ScriptedServer()) {
            proxy.answer(Answer.HANG_UP);
            proxy.otherwise(
                    retry -> new Answer(200, Map.of("Content-Type", "application/json"), deliver(cluster, retry)));
            call.accept(new HeddleClient(proxy.connection()));
            ScriptedServer.Call first = proxy.calls().get(0);
            return () -> deliver(cluster, first);
        }
    }

    private static String deliver(TestCluster cluster, ScriptedServer.Call call) {
        return cluster.http()
                .with(Headers.IDEMPOTENCY_KEY, call.header(Headers.IDEMPOTENCY_KEY))
                .send(call.method(), call.uri().toString().replace("/api/v1", ""), call.body())
                .json()
                .toString();
    }
}
