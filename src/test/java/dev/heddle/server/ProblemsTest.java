package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.Identity;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeReply;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProblemsTest extends RoutesTestBase {
    private static final String SPEC = "{\"unmanaged\": true}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nowhere                       | 404 | no route /api/v1/nowhere
            /nowhere                      | 404 | no route
            apps/999999                   | 404 | _999999
            apps/999999/attempts          | 404 | _999999
            apps/999999/containers        | 404 | _999999
            apps/999999/tasks             | 404 | _999999
            apps/999999/events            | 404 | _999999
            apps/999999/why               | 404 | _999999
            apps/seventeen                | 400 | "seventeen" is not an id
            apps/1/kill                   | 405 | POST
            apps/1?wait=soon              | 400 | wait: "soon" is not a duration
            apps?limit=0                  | 400 | limit is 0
            apps?limit=99999999999        | 400 | limit: "99999999999"
            apps?state=asleep             | 400 | state: "asleep" is not one of [ACCEPTED
            apps?from=yesterday           | 400 | from: "yesterday" is not a time
            apps?to=2030-13-45            | 400 | to: "2030-13-45" is not a time
            apps?after=x                  | 400 | after
            nodes/n1                      | 400 | host:8042
            nodes/absent:1                | 404 | absent:1
            queues?after=x                | 400 | after
            containers/container_e1_1_1_1_1                      | 404 | no container
            containers/container_e1_1_1_1_1/logs/stdout          | 404 | no container
            containers/container_e1_1_1_1_1/logs/%5Cx2F          | 400 | name of a log
            containers/container_e1_1_1_1_1/logs/stdout?tail=-1  | 400 | tail is -1
            containers/container_e1_1_1_1_1/logs/stdout?follow=x | 400 | follow
            """)
    void aBadRequestIsToldWhatIsWrong(String path, int status, String detail) {
        assertThat(api.get(path).problem(status)).contains(detail);
    }

    @Test
    void aBadBodyIsRefusedAndStoresNothing() {
        String[] user = {Headers.USER, "careless"};

        assertThat(api.post("apps", "{\"taks\": []}", user).problem(400)).contains("taks");
        assertThat(api.post("apps", "{", user).problem(400)).isNotBlank();
        assertThat(api.post("apps", "", user).problem(400)).contains("missing");
        assertThat(api.begin(api.request("apps", "Content-Type", "application/yaml")
                                .POST(BodyPublishers.noBody()))
                        .join()
                        .problem(400))
                .contains("the YAML document is empty");
        assertThat(api.post("apps", SPEC, Headers.USER, "careless", Headers.IDEMPOTENCY_KEY, "k".repeat(300))
                        .problem(400))
                .contains(Headers.IDEMPOTENCY_KEY);
        assertThat(api.get("apps?user=careless").page(Application.class).items())
                .isEmpty();
    }

    @Test
    void programsMayWriteFieldsThatThisVersionDoesNotKnow() {
        NodeReply reply = api.post("nodes/stranger:1/heartbeat", "{\"responseId\": 1, \"novel\": 2}")
                .as(NodeReply.class);

        assertThat(reply.action()).isEqualTo(NodeAction.RESYNC);
    }

    @Test
    void aBodyOverTheLimitIsRefusedWhetherOrNotItsLengthIsDeclared() {
        byte[] body = new byte[(8 << 20) + 1];
        for (BodyPublisher publisher : List.of(
                BodyPublishers.ofByteArray(body), BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))) {
            assertThat(api.begin(api.request("apps", "Content-Type", "application/json")
                                    .POST(publisher))
                            .join()
                            .problem(413))
                    .contains("8 MiB");
        }
    }

    @ParameterizedTest
    @CsvSource({"text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "nonsense", "*/*"
    })
    void aBodyThatAWebPageCouldSendIsRefused(String contentType) {
        assertThat(api.post("apps", SPEC, "Content-Type", contentType).problem(415))
                .contains("application/json");
    }

    @Test
    void onlyTheServersOwnPagesMayCallIt() throws IOException {
        assertThat(api.post("apps", SPEC, "Origin", "http://site.invalid").problem(403))
                .contains("Origin");
        assertThat(api.post("apps/ids", "", "Origin", "null").problem(403)).contains("Origin");
        assertThat(api.post("apps/ids", "", "Origin", api.url().toString()).status())
                .isEqualTo(200);
        assertThat(api.raw("GET /api/v1/apps HTTP/1.1", "site.invalid"))
                .startsWith("HTTP/1.1 403")
                .contains("heddle.allowed-hosts");
        assertThat(api.raw("GET /api/v1/apps HTTP/1.1", "localhost:8088")).startsWith("HTTP/1.1 200");
    }

    @Test
    void theCallerIsWhoAWellFormedHeaderSays() {
        assertThat(api.get("whoami", Headers.USER, "analyst").as(Identity.class))
                .isEqualTo(new Identity("analyst", List.of(), Identity.Role.ADMIN));
        assertThat(api.get("whoami", Headers.USER, "a+Jos%C3%A9", Headers.GROUPS, "Data Eng, cn=a%2Cdc=b")
                        .as(Identity.class))
                .isEqualTo(new Identity("a+José", List.of("Data Eng", "cn=a,dc=b"), Identity.Role.ADMIN));
        assertThat(api.get("whoami", Headers.USER, "%ff").problem(400)).contains("UTF-8");
        assertThat(api.get("whoami", Headers.USER, "node:n1").problem(400)).contains(Headers.USER);
    }

    @Test
    void aCallerThatAcceptsNoJsonIsToldSo() {
        assertThat(api.get("cluster", "Accept", "text/csv").problem(406)).contains("application/json");
    }

    @ParameterizedTest
    @CsvSource({
        "GET /api/v1/apps/%zz HTTP/1.1",
        "GET /api/v1/a|b HTTP/1.1",
        "GET /api/v1/apps?tag=%zz HTTP/1.1",
        "GET / HTTP/9.9",
        "TRACE / HTTP/1.1"
    })
    void whatTomcatItselfRefusesIsAProblemDocumentToo(String requestLine) throws IOException {
        assertThat(api.raw(requestLine, "localhost"))
                .startsWith("HTTP/1.1 4")
                .contains("application/problem+json", "\"code\"");
    }
}
