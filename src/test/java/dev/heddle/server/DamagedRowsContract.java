package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.Resources;
import dev.heddle.store.format.Envelope;
import dev.heddle.store.state.JpaStateStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Damages the rows that belong to the whole cluster. The tests share one store, which each leaves usable. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DamagedRowsContract {
    private static final String NEXT_ENTRY =
            "greatest(checkpoint_number, (select coalesce(max(sequence_number), 0) from commit_log)) + 1";

    private final List<AppId> submitted = new ArrayList<>();
    private Path dataDir;
    private List<String> settings;
    private JdbcTemplate sql;
    private int epoch;

    /** The JDBC URL of an empty database. */
    abstract String url(Path dataDir);

    @BeforeAll
    void fill(@TempDir Path folder) {
        dataDir = folder;
        String url = url(folder);
        settings = url.startsWith("jdbc:h2:") ? List.of() : List.of("--spring.datasource.url=" + url);
        sql = new JdbcTemplate(new DriverManagerDataSource(url));
        assertServes();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            update cluster set body = '{'                                                  | table cluster is damaged
            update cluster set body = replace(body, 'lastAppNumber', 'x')                  | counted 0 applications
            delete from cluster                                                            | table cluster is missing
            insert into settings values ('hosts.exclude', '{')                             | row hosts.exclude of
            insert into settings values ('queues.file', '{"name":"queues.file","value":"["}') | row queues.file of
            insert into commit_log select NEXT, cast('x' as bytea) from store              | commit_log is damaged
            insert into commit_log select NEXT + 1, cast(? as bytea) from store            | commit_log is missing
            """)
    void theServerRefusesToStartWithoutTheRowUntilTheStoreIsSalvaged(String damage, String named) {
        Object[] arguments = damage.contains("?") ? new Object[] {Envelope.seal(32, out -> {})} : new Object[0];
        assertThat(sql.update(damage.replace("NEXT", NEXT_ENTRY), arguments)).isOne();

        assertThatThrownBy(() -> start().close())
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(named, "restore a backup", "heddle salvage");
        assertThat(StoreTasks.salvage(dataDir, settings)).isNotEmpty();
        assertServes();
    }

    @Test
    void aStoreThatHasLostItsEpochIsSalvaged() {
        sql.execute("delete from store");

        assertThatThrownBy(() -> start().close()).hasMessageContaining("heddle salvage");
        // Salvages that follow each other within a second have taken the epoch ahead of the clock.
        epoch = 1000;
        assertThat(StoreTasks.salvage(dataDir, settings))
                .singleElement()
                .asString()
                .contains("table store");
        assertServes();
    }

    @Test
    void theServerSetsAsideTheSettingsAndNodesThatItCanDoWithout() {
        Map<String, String> values = Map.of(
                "tokens.1",
                "id digest {",
                "delegations.4",
                "1-1 {}",
                "reservedIds.2",
                "one ann",
                "appliedChanges.3",
                "id",
                "audit.refusals",
                "x");
        values.forEach((name, value) -> sql.update(
                "insert into settings values (?, ?)",
                name,
                "{\"name\":\"%s\",\"value\":\"%s\"}".formatted(name, value)));
        sql.update("insert into settings values ('partitions', '{}')");
        sql.update("insert into nodes values ('broken:1', '{')");
        assertThat(
                        sql.update(
                                "insert into nodes select 'partial:1', replace(replace(body, 'n1:1', 'partial:1'), 'health', 'x') from nodes where id = 'n1:1'"))
                .isOne();

        assertServes();
        assertThat(sql.queryForList("select row_key from unreadable_rows where app_number = 0", String.class))
                .containsAll(values.keySet())
                .contains("partitions", "broken:1", "partial:1");
        assertThat(sql.queryForList("select id from nodes", String.class)).containsExactly("n1:1");
    }

    /** All earlier applications are there, also by their numbers alone, and the next ids are new. */
    private void assertServes() {
        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get("/actuator/health/leader").status() == 200
                            && api.get("cluster").status() == 200);
            for (AppId id : submitted) {
                assertThat(api.get("apps/" + id.number()).as(Application.class).id())
                        .isEqualTo(id);
            }
            NodeRegistration node = new NodeRegistration(
                    new NodeId("n1", 1), null, "/r1", Resources.of(1, 1), Map.of(), "one", null, List.of(), List.of());
            assertThat(api.post("nodes/register", node).status()).isEqualTo(200);
            AppId next = api.submit("tasks: [{command: 'true'}]").id();
            assertThat(next.number()).isEqualTo(submitted.size() + 1);
            submitted.add(next);
            int before = epoch;
            epoch = api.get("cluster").as(Cluster.class).epoch();
            assertThat(epoch).isGreaterThan(before);
            server.context().getBean(JpaStateStore.class).log().checkpoint();
        }
    }

    HeddleServer start() {
        return HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null));
    }

    List<String> settings() {
        return settings;
    }
}
