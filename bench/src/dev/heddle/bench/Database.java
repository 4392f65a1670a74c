package dev.heddle.bench;

import dev.heddle.bench.measure.Cores;
import dev.heddle.bench.measure.Proc;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * An empty store for one run: the server's own H2, or a new schema in a PostgreSQL on this machine.
 *
 * @param settings those that point a server at it
 * @param pid the parent of PostgreSQL's processes, or {@link Cores#EMBEDDED}
 */
record Database(List<String> settings, long pid) {

    /** @param url a JDBC URL with any user and password in it, or empty for H2 */
    static Database create(Rig rig, String url) throws SQLException {
        if (url.isEmpty()) {
            return new Database(List.of(), Cores.EMBEDDED);
        }
        String schema = "bench_" + UUID.randomUUID().toString().replace('-', '_');
        try (Connection connection = DriverManager.getConnection(url);
                Statement sql = connection.createStatement()) {
            long pid = parentOfBackend(sql);
            sql.execute("create schema " + schema);
            rig.atExit(() -> drop(url, schema));
            String ownUrl = url + (url.contains("?") ? "&" : "?") + "currentSchema=" + schema;
            return new Database(List.of("--spring.datasource.url=" + ownUrl), pid);
        }
    }

    /** Its own settings, and then those among a benchmark's arguments. */
    String[] settingsWith(String... args) {
        return Stream.concat(settings.stream(), Stream.of(Server.settings(args)))
                .toArray(String[]::new);
    }

    private static long parentOfBackend(Statement sql) throws SQLException {
        try (ResultSet row = sql.executeQuery("select pg_backend_pid()")) {
            row.next();
            return ProcessHandle.of(row.getLong(1))
                    .filter(backend -> Proc.name(backend.pid()).startsWith("post"))
                    .flatMap(ProcessHandle::parent)
                    .orElseThrow(() -> new IllegalStateException(
                            "PostgreSQL's processes are not visible on this machine, so its CPU cannot be measured"))
                    .pid();
        }
    }

    private static void drop(String url, String schema) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement sql = connection.createStatement()) {
            sql.execute("drop schema " + schema + " cascade");
        } catch (SQLException e) {
            System.err.println("cannot drop the schema " + schema + ": " + e);
        }
    }
}
