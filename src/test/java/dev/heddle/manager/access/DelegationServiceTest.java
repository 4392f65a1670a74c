package dev.heddle.manager.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.manager.TestCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class DelegationServiceTest {
    private static final Caller ADMIN = new Caller("root", List.of(), true);
    private static final Caller ANN = new Caller("ann", List.of(), false);
    private static final Caller OOZIE = new Caller("oozie", List.of(), false);
    private static final Caller EVE = new Caller("eve", List.of(), false);
    private static final DelegationService.Terms TERMS =
            new DelegationService.Terms(Duration.ofMinutes(10), Duration.ofMinutes(15));

    private final TestCluster cluster = new TestCluster();

    @Test
    void renewalsKeepATokenUntilItsLastMomentAlsoAcrossARestart() {
        DelegationToken token = issue(ANN.via("oozie"), "oozie");
        assertThat(token.expiresAt()).isEqualTo(token.issuedAt().plus(TERMS.renewInterval()));
        assertThatThrownBy(() -> valid(token, token.expiresAt())).hasMessageContaining("expired at");

        cluster.advance(Duration.ofMinutes(9));
        assertThat(renew(OOZIE, false, token)).isEqualTo(token.issuedAt().plus(TERMS.maxLifetime()));
        cluster.restart();
        assertThat(valid(token, token.expiresAt()).realUser()).isEqualTo("oozie");

        cluster.advance(Duration.ofMinutes(6));
        assertThatThrownBy(() -> renew(OOZIE, false, token)).hasMessageContaining("expired at");
    }

    @Test
    void onlyItsRenewerOrTheServerRenewsAToken() {
        DelegationToken token = issue(ANN, "oozie");
        assertThatThrownBy(() -> renew(ANN, false, token)).hasMessageContaining("only oozie may renew");
        assertThatThrownBy(() -> renew(ADMIN, false, token)).hasMessageContaining("only oozie may renew");
        renew(ADMIN, true, token);

        DelegationToken unrenewable = issue(ANN, "");
        assertThatThrownBy(() -> renew(ADMIN, true, unrenewable)).hasMessageContaining("has no renewer");
    }

    @Test
    void aCancellationIsForItsOwnerRenewerOrAnAdministratorAndLasts() {
        for (Caller allowed : List.of(ANN, OOZIE, ADMIN)) {
            DelegationToken token = issue(ANN, "oozie");
            assertThatThrownBy(() -> cancel(EVE, token)).hasMessageContaining("only its owner");
            cancel(allowed, token);
            cluster.restart();
            assertThatThrownBy(() -> valid(token, token.issuedAt())).hasMessageContaining("was cancelled");
        }
    }

    @Test
    void aTokenEndsWithTheTokenThatAskedForIt() {
        Token bearer = cluster.call(cluster.rm
                .tokens()
                .create(ADMIN, TokenRequest.forUser(Role.USER, "ann").lasting(Duration.ofMinutes(1))));
        DelegationToken token = cluster.call(cluster.rm
                .delegations()
                .issue(ANN, "", true, new DelegationToken.Bearer(List.of(), false, bearer.id()), TERMS));
        valid(token, token.issuedAt());
        assertThatThrownBy(() -> valid(token, bearer.expiresAt())).hasMessageContaining(bearer.id() + " expired");

        cluster.call(cluster.rm.tokens().revoke(ADMIN, bearer.id()));
        assertThatThrownBy(() -> valid(token, token.issuedAt())).hasMessageContaining("was revoked");
    }

    @Test
    void oneUserCannotUseUpTheClustersTokensAndExpiredOnesMakeRoom() {
        for (int i = 1; i < DelegationService.MAX_OF_A_USER; i++) {
            var unused = cluster.rm.delegations().issue(EVE, "", true, null, TERMS);
        }
        issue(EVE, "");
        assertThatThrownBy(() -> issue(EVE, "")).hasMessageContaining("eve has the limit");
        issue(ANN, "");

        cluster.advance(TERMS.renewInterval());
        issue(EVE, "");
    }

    private DelegationToken issue(Caller owner, String renewer) {
        return cluster.call(cluster.rm.delegations().issue(owner, renewer, true, null, TERMS));
    }

    private Instant renew(Caller caller, boolean asServer, DelegationToken token) {
        return cluster.call(cluster.rm.delegations().renew(caller, asServer, token.id(), TERMS));
    }

    private void cancel(Caller caller, DelegationToken token) {
        cluster.call(cluster.rm.delegations().cancel(caller, token.id()));
    }

    private DelegationToken valid(DelegationToken token, Instant at) {
        return cluster.rm.delegations().valid(token.id(), at);
    }
}
