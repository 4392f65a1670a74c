package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.store.OpenStore;
import dev.heddle.store.TestPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.util.FileSystemUtils;

@Tag("full")
@ExtendWith(RealProcesses.class)
class MigrateIT {
    private static final String CONTENT = "0123456789".repeat(100_000);

    private final TestPostgres postgres = TestPostgres.shared();

    @Test
    void workInFlightCarriesOnInPostgresAndOnlyOneStoreCanEverServe(Sandbox sandbox) throws Exception {
        TestCluster cluster = new TestCluster(sandbox);
        cluster.startAgents("a");
        String file = "/files/"
                + cluster.http()
                        .with("Content-Type", "application/octet-stream")
                        .post("/files", CONTENT)
                        .json()
                        .path("sha256")
                        .asString();
        Application done = cluster.awaitSuccess(cluster.submit("tasks: [{command: echo said}]"));
        List<Container> containers = cluster.containers(done.id());
        AppId job = cluster.submit("tasks: [{count: 2, command: note ran; hold}]");
        AppId master = cluster.submitMaster(ExampleMasters.python(2, "note ran; hold"));
        List.of(job, master).forEach(id -> cluster.probe().awaitNotes(id, 2));
        String url = postgres.newDatabase();

        assertThat(refusal(migrate(sandbox, url))).contains("is in use by another server");
        cluster.killServer();
        assertThat(refusal(migrate(sandbox, usedDatabase()))).contains("holds a cluster already");
        killMidway(sandbox, url);
        assertThat(refusal(server(sandbox, "--spring.datasource.url=" + url))).contains("has not finished");

        assertThat(migrate(sandbox, url).awaitExit().output()).startsWith("Moved ");
        assertThat(migrate(sandbox, url).awaitExit().output()).contains("already been moved");
        assertThat(refusal(migrate(sandbox, postgres.newDatabase()))).contains("is in the PostgreSQL database");
        assertThat(refusal(server(sandbox))).contains("is in the PostgreSQL database");

        FileSystemUtils.deleteRecursively(sandbox.path("server/store"));
        FileSystemUtils.deleteRecursively(sandbox.path("server/blobs"));
        cluster.restartServer("--spring.datasource.url=" + url);
        for (AppId id : List.of(job, master)) {
            cluster.probe().letGo(id);
            cluster.awaitSuccess(id);
            assertThat(cluster.probe().notes(id)).containsExactly("ran", "ran");
            assertThat(cluster.client().attempts(id).toList()).hasSize(1);
        }
        assertThat(cluster.client().app(done.id())).isEqualTo(done);
        assertThat(cluster.containers(done.id())).isEqualTo(containers);
        assertThat(cluster.stdout(containers.get(0).id())).isEqualTo("said\n");
        assertThat(cluster.http().get(file).body().equals(CONTENT)).isTrue();
        assertThat(cluster.client().newId()).isEqualTo(new AppId(master.cluster(), master.number() + 1));
    }

    private String usedDatabase() {
        String url = postgres.newDatabase();
        try (OpenStore other = OpenStore.at(url)) {
            other.store().recover();
        }
        return url;
    }

    /** A lock stops the command when it has copied the tables and begins on the blobs. */
    private void killMidway(Sandbox sandbox, String url) throws Exception {
        OpenStore.at(url).close();
        try (Connection holder = DriverManager.getConnection(url);
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("lock table blob_chunks");
            Program migration = migrate(sandbox, url);
            String waiting = "select 1 from pg_locks where not granted and relation = 'blob_chunks'::regclass";
            await("the copy of the blobs")
                    .failFast("the command has exited", () -> !migration.isAlive())
                    .until(() -> !TestPostgres.sql(url).queryForList(waiting).isEmpty());
            migration.kill();
        }
    }

    private Program migrate(Sandbox sandbox, String url) {
        return sandbox.start(
                Project.heddle(
                        "migrate",
                        "--data-dir=server",
                        "--spring.datasource.url=" + url.substring(0, url.indexOf('?')),
                        "--spring.datasource.username=" + TestPostgres.USER),
                Map.of("SPRING_DATASOURCE_PASSWORD", postgres.password()));
    }

    private static Program server(Sandbox sandbox, String... settings) {
        List<String> command = Project.heddle("server", "--port=0", "--data-dir=server");
        command.addAll(List.of(settings));
        return sandbox.start(command);
    }

    private static String refusal(Program program) {
        Program.Result result = program.awaitExit();
        assertThat(result.exitCode()).isNotZero();
        assertThat(result.stderr()).hasLineCount(1);
        return result.stderr();
    }
}
