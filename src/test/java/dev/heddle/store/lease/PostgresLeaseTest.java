package dev.heddle.store.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.OpenStore;
import dev.heddle.store.TestPostgres;
import dev.heddle.store.database.Database;
import dev.heddle.store.state.JpaStateStore;
import dev.heddle.store.state.SharedStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.apache.commons.lang3.ThreadUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

@Tag("full")
class PostgresLeaseTest {
    private static final Lease.Candidate A = new Lease.Candidate("http://a", "seat a", Duration.ofHours(1));
    private static final Lease.Candidate B = new Lease.Candidate("http://b", null, Duration.ofHours(1));

    private final String url = TestPostgres.shared().newDatabase();
    private final OpenStore open = OpenStore.at(url);
    private final Database database = Database.open(open.pool());
    private final SharedStore a = SharedStore.on(database);
    private final SharedStore b = SharedStore.on(database);

    @AfterEach
    void close() {
        a.close();
        b.close();
        open.close();
    }

    @Test
    void theLeaseGoesToAnotherOnlyOnceItIsReleasedOrHasPassed() {
        assertThat(a.lease().claim(A).won()).isTrue();
        b.lease().release();
        assertThat(b.lease().claim(B)).isEqualTo(new Lease.ClaimResult(false, "http://a"));
        assertThat(a.lease().claim(A).won()).isTrue();

        a.lease().release();
        assertThat(b.lease().claim(B).won()).isTrue();
        assertThat(a.lease().claim(A).won()).isFalse();

        expire();
        assertThat(a.lease().claim(A).won()).isTrue();
    }

    @Test
    void aServerInTheSeatOfTheHolderNeedNotWait() {
        a.lease().claim(A);

        assertThat(b.lease().claim(A).won()).isTrue();
    }

    @Test
    void onlyTheHolderRaisesTheEpochOrEndsASession() throws SQLException {
        a.lease().claim(A);
        assertThat(recover(a)).isEqualTo(1);
        expire();
        assertThatThrownBy(() -> recover(a)).hasMessageContaining("does not hold the lease");

        b.lease().claim(B);
        try (Connection committing = holdingTheEpoch()) {
            assertThatThrownBy(() -> recover(a)).hasMessageContaining("lock timeout");
            committing.commit();
        }
        assertThat(recover(b)).isEqualTo(2);
    }

    @Test
    void aLeaderFrozenInATransactionDoesNotBlockTheTakeoverAndCannotCommitIt() throws SQLException {
        try (Connection frozen = holdingTheEpoch()) {
            b.lease().claim(B);

            assertThat(recover(b)).isEqualTo(1);
            assertThatThrownBy(frozen::commit).isInstanceOf(SQLException.class);
        }
    }

    @Test
    void aStartingServerMayWorkOnItsSnapshotForLongerThanACommitMayPause() {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(url);
            pool.setMaximumPoolSize(1);
            pool.setConnectionInitSql("set idle_in_transaction_session_timeout = '200ms'");
            try (SharedStore starting = SharedStore.on(Database.open(pool))) {
                RecoveredState state = starting.peek(snapshot -> {
                    ThreadUtils.sleepQuietly(Duration.ofMillis(400));
                    return snapshot;
                });

                assertThat(state.apps()).isEmpty();
                assertThat(new JdbcTemplate(pool)
                                .queryForObject("show idle_in_transaction_session_timeout", String.class))
                        .isEqualTo("200ms");
            }
        }
    }

    private int recover(SharedStore as) {
        return new JpaStateStore(database, open.sessions(), as).recover().epoch();
    }

    private void expire() {
        open.execute("update lease set expires_at = now()");
    }

    private Connection holdingTheEpoch() throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("select epoch from store where id = 1 for update");
        }
        return connection;
    }
}
