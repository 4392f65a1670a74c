package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Headers;
import dev.heddle.api.NodeReply;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AuthServer.Shared.class)
class LogLeaseRoutesTest {
    private static final String NODE = """
            {"nodeId": "127.0.0.1:8", "url": "http://127.0.0.1:%d", "resources": {"memoryMb": 512, "vcores": 1},
             "labels": {"is": "leases"}}""";
    private static final String SPEC = """
            {"master": {"command": "true", "resources": {"memory": "128Mi"}, "labels": {"is": "leases"}},
             "yarn": {"acls": {"VIEW_APP": "lease-viewer"}}}""";

    @Test
    void aViewerReadsTheLogsButNoContainerWaitsForIt(AuthServer server) throws IOException {
        List<String> readers = new CopyOnWriteArrayList<>();
        HttpServer agent = LoopbackHttp.create();
        agent.createContext("/api/v1/containers", exchange -> {
            readers.add(String.valueOf(exchange.getRequestHeaders().getFirst(Headers.LOG_READER)));
            exchange.getResponseHeaders().add(Headers.LOG_OFFSET, "0");
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write('x');
            exchange.close();
        });
        agent.start();
        try {
            String owner = server.user("lease-owner");
            String viewer = server.user("lease-viewer");
            String node = NODE.formatted(agent.getAddress().getPort());
            server.post(AuthServer.OPERATORS_NODE_TOKEN, "nodes/register", node).as(NodeReply.class);
            AppId app = server.post(owner, "apps", SPEC).as(Application.class).id();
            Container master = server.get(owner, "apps/" + app + "/containers")
                    .page(Container.class)
                    .items()
                    .get(0);
            List<String> callers = List.of(viewer, owner, server.admin);

            String log = "containers/" + master.id() + "/logs/stdout?offset=0";
            assertThat(callers)
                    .map(token -> server.api
                            .get(log, "Authorization", "Bearer " + token, Headers.LOG_READER, "r")
                            .body())
                    .containsOnly("x");
            assertThat(readers).containsExactly("null", "r", "r");
            for (String method : List.of("PUT", "DELETE")) {
                assertThat(callers)
                        .map(token -> server.send(token, method, "apps/" + app + "/log-readers/r", "")
                                .status())
                        .containsExactly(403, 200, 200);
            }
            server.post(owner, "apps/" + app + "/kill", "{}").as(Application.class);
        } finally {
            agent.stop(0);
        }
    }
}
