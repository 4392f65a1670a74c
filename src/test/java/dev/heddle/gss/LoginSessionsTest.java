package dev.heddle.gss;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.NodeSession;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LoginSessionsTest {
    private long nowMs;
    private final LoginSessions sessions = new LoginSessions(() -> nowMs);

    @Test
    void aSecretHoldsForItsPromisedLifeWheneverItWasHandedOutAndNeverForLong() {
        for (int second = 0; second < 900; second += 37) {
            nowMs += second * 1000L;
            String secret = sessions.open("nm/a");
            nowMs += NodeSession.LIFE.toMillis();
            assertThat(sessions.principalOf(secret)).contains("nm/a");
        }
        String last = sessions.open("nm/a");
        nowMs += Duration.ofMinutes(10).toMillis();

        assertThat(sessions.principalOf(last)).isEmpty();
    }

    @Test
    void aPrincipalHoldsTwoSecretsAtMostAndNoOtherGetsThem() {
        Set<String> secrets = new HashSet<>();
        for (; nowMs < Duration.ofHours(1).toMillis(); nowMs += 1000) {
            secrets.add(sessions.open("nm/a"));
        }

        assertThat(secrets).doesNotContain(sessions.open("nm/b"));
        assertThat(secrets.stream().flatMap(secret -> sessions.principalOf(secret).stream()))
                .hasSizeBetween(1, 2);
    }
}
