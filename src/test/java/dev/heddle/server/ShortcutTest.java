package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.RegisterReply;
import dev.heddle.json.Json;
import dev.heddle.server.Api.Answer;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedServer.class)
class ShortcutTest {
    private static final String HEARTBEAT = "nodes/stranger:1/heartbeat";
    private static final String BODY = "{\"responseId\": 1}";

    private final Api api;

    ShortcutTest(Api api) {
        this.api = api;
    }

    /** A charset in the content type sends a request through MVC. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nodes/stranger:1/heartbeat          | {"responseId": 1}                   | 200
            nodes/stranger/heartbeat            | {"responseId": 1}                   | 400
            nodes/stranger:1/heartbeat          | {}                                  | 400
            nodes/stranger:1/heartbeat          | {                                   | 400
            nodes/stranger:1/heartbeat          | ''                                  | 400
            attempts/appattempt_1_1_1/allocate  | {"responseId": 1}                   | 401
            attempts/appattempt_1_1_1/allocate  | {"responseId": 1, "release": ["x"]} | 400
            attempts/appattempt_1/allocate      | {"responseId": 1}                   | 400
            """)
    void theAnswerIsTheSameAsThroughMvc(String path, String body, int status) {
        Answer direct = api.post(path, body, "Authorization", "Bearer x");
        Answer viaMvc =
                api.post(path, body, "Authorization", "Bearer x", "Content-Type", "application/json;charset=UTF-8");

        assertThat(direct.status()).isEqualTo(status).isEqualTo(viaMvc.status());
        assertThat(direct.body()).isEqualTo(viaMvc.body());
        for (String header :
                new String[] {"Content-Type", "Content-Length", "X-Content-Type-Options", "WWW-Authenticate"}) {
            assertThat(direct.header(header)).as(header).isEqualTo(viaMvc.header(header));
        }
    }

    @Test
    void theDocumentDescribesTheReplyAsItIsSent() {
        assertThat(api.get("/v3/api-docs").body())
                .contains("#/components/schemas/AllocateReply")
                .doesNotContain("Unsigned");
    }

    @Test
    void aHeartbeatIsGuardedLikeAnyRequest() {
        assertThat(api.post(HEARTBEAT, BODY, "Origin", "http://site.invalid").problem(403))
                .contains("Origin");
        assertThat(api.post(HEARTBEAT, BODY, "Content-Type", "text/plain").problem(415))
                .contains("application/json");
        assertThat(api.post(HEARTBEAT, BODY, "Accept", "text/csv").problem(406)).contains("application/json");
    }

    @Test
    void aCallThatOutlastsTheShortWaitStillGetsItsReplyOrRefusal() {
        Application app =
                api.post("apps", AppSpec.builder().unmanaged().build()).as(Application.class);
        String attempt = "attempts/" + app.id().attempt(1);
        String[] headers = {"Authorization", "Bearer " + app.attemptToken(), "Content-Type", "application/json"};
        long first = api.post(attempt + "/register", "{}", headers)
                .as(RegisterReply.class)
                .responseId();

        AllocateReply idle = api.post(
                        attempt + "/allocate", AllocateRequest.of(first).waiting(300), headers)
                .as(AllocateReply.class);
        assertThat(idle.responseId()).isNotEqualTo(first);

        Answer repeated = api.post(
                attempt + "/allocate",
                AllocateRequest.of(first),
                headers[0],
                headers[1],
                "Content-Type",
                "application/json;charset=UTF-8");
        assertThat(repeated.as(AllocateReply.class)).isEqualTo(idle);

        String poll = Json.text(AllocateRequest.of(idle.responseId()).waiting(30_000));
        CompletableFuture<Answer> parked =
                api.begin(api.request(attempt + "/allocate", headers).POST(BodyPublishers.ofString(poll)));
        assertThat(parked.copy()).failsWithin(Duration.ofMillis(300));
        api.post("apps/" + app.id() + "/kill");

        assertThat(parked.join().problem(410)).contains("its master should exit");
    }
}
