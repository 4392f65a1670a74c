package dev.heddle.store;

import static dev.heddle.store.Records.changes;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.store.retention.HistoryLimits;
import dev.heddle.store.retention.HistoryPurger;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** H2 keeps the last row that each cached statement has read, and a spec or a launch can take megabytes. */
class LargeRowsTest {
    @Test
    void h2CachesNoStatementWithWhichARecoveryOrASweepReadSpecsOrLaunches(@TempDir Path folder) throws Exception {
        // The migration needs more than one connection.
        OpenStore.at(StoreConfiguration.h2Url(folder)).close();
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(StoreConfiguration.h2Url(folder));
        pool.setMaximumPoolSize(1);
        try (OpenStore open = OpenStore.on(pool)) {
            int epoch = open.store().recover().epoch();
            AppSpec large = AppSpec.builder()
                    .tasks(TaskSpec.builder("main", Launch.of(Command.shell("x".repeat(10_000))))
                            .build())
                    .build();
            open.store()
                    .log()
                    .commit(
                            epoch,
                            changes(
                                    Records.submission(1, "ann", null, large),
                                    Records.app(1, Application.State.RUNNING),
                                    Records.ask(1, 1, "a", 0),
                                    Records.submission(2),
                                    Records.app(2, Application.State.FINISHED)));
            epoch = open.store().recover().epoch();
            HistoryPurger purger = new HistoryPurger(open.store().database(), open.store());
            HistoryLimits limits = new HistoryLimits(Duration.ofDays(1), 10, 10, 1 << 20, 10);

            purger.expire(epoch, limits, Records.START, Records.HIDE_ALL);
            open.history().inventory().liveAppsMentioning("x");
            open.history().inventory().forEachAskMentioning("x", ask -> {});
            assertThat(cached(pool))
                    .anyMatch(text -> text.contains("from app_listing"))
                    .noneMatch(text ->
                            text.matches("select.*body.*from (submissions|asks).*|.*from (submissions|asks).*body.*"));

            purger.expire(epoch, limits, Records.START.plus(Duration.ofDays(2)), Records.HIDE_ALL);
            assertThat(cached(pool)).noneMatch(text -> text.contains("from submissions"));
            assertThat(purger.expired()).containsExactly(Records.id(2));
        }
    }

    private static List<String> cached(HikariDataSource pool) throws Exception {
        Field cache = SessionLocal.class.getDeclaredField("queryCache");
        cache.setAccessible(true);
        try (Connection connection = pool.getConnection()) {
            Map<?, ?> statements = (Map<?, ?>)
                    cache.get(connection.unwrap(JdbcConnection.class).getSession());
            return statements.keySet().stream().map(String::valueOf).toList();
        }
    }
}
