package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.pins.Metrics;
import dev.heddle.pins.OpenApi;
import dev.heddle.pins.Pin;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class ServerPinTest {
    @Test
    void routesAndTheirFieldsStay(Api api) throws IOException {
        Pin.check("http", OpenApi.in(api.get("/v3/api-docs").as(JsonNode.class)));
    }

    @Test
    void metricsAndTheirLabelsStay(Api api) throws IOException {
        // Some series exist only while a node has a countable resource and an application waits.
        try (FakeNode node = new FakeNode(api, new NodeId("pinned", 1), null, "gauged")) {
            AppId app = api.submit("tasks: [{command: 'true', resources: {gauged: 65}}]")
                    .id();
            assertThat(node.launches()).isEmpty();
            String scrape = await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> api.get("/actuator/prometheus").body(),
                            text -> text.contains("\"gauged\"") && text.contains("=\"root.default\",reason="));
            api.post("apps/" + app + "/kill");

            Pin.check("server-metrics", Metrics.in(scrape));
        }
    }

    @Test
    void settingsStay() throws IOException {
        Pin.check(
                "settings",
                settings(HeddleProperties.PREFIX, HeddleProperties.class).toList());
    }

    private static Stream<String> settings(String prefix, Class<?> group) {
        return Arrays.stream(group.getRecordComponents()).flatMap(setting -> setting(prefix, setting));
    }

    private static Stream<String> setting(String prefix, RecordComponent setting) {
        String name =
                prefix + "." + setting.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        Class<?> type = setting.getType();
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(word -> name + " = " + word.toString().toLowerCase(Locale.ROOT));
        }
        return type.isRecord()
                ? settings(name, type)
                : Stream.of(name + ": " + type.getSimpleName().toLowerCase(Locale.ROOT));
    }
}
