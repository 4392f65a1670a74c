package dev.heddle.manager.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.manager.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TokenServiceTest {
    private static final Caller ADMIN = new Caller("ada", List.of(), true);

    private final TestCluster cluster = new TestCluster();

    @Test
    void tokensAndRevocationsOutliveTheServer() {
        Token kept = create(TokenRequest.forUser(Role.USER, "bo", "eng"));
        Token revoked = create(TokenRequest.forNode("n1"));
        cluster.call(cluster.rm.tokens().revoke(ADMIN, revoked.id()));
        cluster.restart();

        assertThat(bearerOf(kept, 0))
                .contains(new Caller("bo", List.of("eng"), Role.USER, null, null, null, kept.id()));
        assertThatThrownBy(() -> bearerOf(revoked, 0)).hasMessageContaining("was revoked");
        assertThatThrownBy(() -> bearerOf(kept, kept.expiresAt().toEpochMilli()))
                .hasMessageContaining("expired at");
    }

    @Test
    void anExpiredTokenIsForgottenAfterAWeek() {
        create(TokenRequest.forNode("n1").lasting(Duration.ofSeconds(1)));
        cluster.advance(TokenService.KEEP_INVALID.plusSeconds(1));
        Token later = create(TokenRequest.forNode("n2"));
        cluster.restart();

        assertThat(cluster.call(cluster.rm.tokens().list(ADMIN, null, 10)).items())
                .extracting(Token::id, Token::secret)
                .containsExactly(tuple(later.id(), null));
    }

    private Token create(TokenRequest request) {
        return cluster.call(cluster.rm.tokens().create(ADMIN, request));
    }

    private Optional<Caller> bearerOf(Token token, long nowMs) {
        return cluster.rm.tokens().credentials().bearerOf(token.secret(), nowMs);
    }
}
