package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.RegisterReply;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class HugeDiagnosticsTest {
    @Test
    void megabytesOfAMastersDiagnosticsAreCutBeforeTheyReachTheStore(Api api) {
        Application app = api.submit("{unmanaged: true, tags: [verbose]}");
        String attempt = "attempts/" + app.attemptId();
        String[] token = {"Authorization", "Bearer " + app.attemptToken()};
        api.post(attempt + "/register", "{}", token).as(RegisterReply.class);
        String diagnostics = "first\0 " + "at Frame.call\n".repeat(400_000) + "last";

        Api.Answer finished =
                api.post(attempt + "/finish", Map.of("finalStatus", "FAILED", "diagnostics", diagnostics), token);

        assertThat(finished.status()).isEqualTo(200);
        api.get("apps/" + app.id() + "?wait=50s").as(Application.class);
        Application stored =
                api.get("apps?tag=verbose").page(Application.class).items().get(0);
        assertThat(stored.finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(stored.diagnostics())
                .startsWith("first at")
                .contains("characters cut")
                .endsWith("last")
                .hasSizeLessThan(66_000);
        for (String part : new String[] {"/attempts", "/events", "/why"}) {
            Api.Answer answer = api.get("apps/" + app.id() + part);
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.body().length()).as(part).isLessThan(200_000);
        }
    }
}
