package dev.heddle.hadoop.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.hadoop.records.MinimumAllocations;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.json.Json;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

class ApplicationsQueryTest {
    private static final List<Application> HISTORY = List.of(
            app(5, "SPARK", 50), app(4, "SPARK", 40), app(3, "TEZ", 30), app(2, "SPARK", 60), app(1, "SPARK", null));

    @Test
    void theServerListsEveryLiveApplicationAndThoseThatEndedLast() throws Exception {
        assertThat(listed(true, GetApplicationsRequest.newInstance())).containsExactly(5, 2, 1);
    }

    @Test
    void aFilterReachesFurtherBack() throws Exception {
        assertThat(listed(true, GetApplicationsRequest.newInstance(Set.of("TEZ"))))
                .containsExactly(3);
    }

    @Test
    void theAdapterListsTheWholeHistory() throws Exception {
        assertThat(listed(false, GetApplicationsRequest.newInstance())).containsExactly(5, 4, 3, 2, 1);
    }

    private static List<Integer> listed(boolean overRpc, GetApplicationsRequest request) throws Exception {
        Configuration conf = new Configuration(false);
        conf.setInt(YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, 2);
        ClientCalls calls = fake(ClientCalls.class, (proxy, call, arguments) -> switch (call.getName()) {
            case "apps" -> HISTORY.stream();
            case "allocations" -> new MinimumAllocations();
            case "webUrl" -> URI.create("http://rm:8088");
            case "nodeManagers" -> overRpc ? fake(NodeManagerCalls.class, (nodes, any, given) -> null) : null;
            default -> throw new AssertionError(call);
        });
        return ClientProtocol.open(calls, conf, YarnExceptions::forClient)
                .getApplications(request)
                .getApplicationList()
                .stream()
                .map(report -> report.getApplicationId().getId())
                .toList();
    }

    private static <T> T fake(Class<T> type, InvocationHandler answers) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
    }

    private static Application app(int number, String type, Integer endedAtSecond) {
        String end = endedAtSecond == null
                ? "\"state\": \"RUNNING\""
                : "\"state\": \"FINISHED\", \"finishedAt\": \"" + Instant.ofEpochSecond(endedAtSecond) + "\"";
        String json = """
                {"id": "application_1700_%d", "name": "n", "kind": "MASTER", "type": "%s", "user": "ana", "queue": "root.a",
                 %s, "finalStatus": "UNDEFINED", "diagnostics": "", "submittedAt": "%s", "used": {}, "pending": {}}
                """.formatted(number, type, end, Instant.ofEpochSecond(number));
        return Json.read(json.getBytes(UTF_8), Application.class);
    }
}
