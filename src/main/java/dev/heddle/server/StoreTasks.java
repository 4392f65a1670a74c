package dev.heddle.server;

import dev.heddle.store.OpeningStore;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.Migration;
import dev.heddle.store.backup.Restore;
import dev.heddle.store.backup.Salvage;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * Migrates, restores or salvages a store while no server runs. Each task holds the data directory's lock, so that none
 * can start meanwhile, and throws a {@link StartupException} with one line for the operator. Its {@code settings} are
 * as a server takes them; with the environment, they may name a PostgreSQL database.
 */
public final class StoreTasks {
    private StoreTasks() {}

    /** Moves a data directory's store to PostgreSQL. */
    public static void migrate(Path dataDir, List<String> settings, Consumer<String> report) {
        HeddleServer.checkSettings(settings);
        if (Files.notExists(StoreConfiguration.h2File(dataDir))) {
            throw new StartupException(
                    "the data directory " + dataDir + " has no store; name the server's with --data-dir");
        }

        try (ServerDataDir locked = ServerDataDir.lock(dataDir)) {
            Environment environment = environment(settings);
            Postgres postgres = database(environment);
            if (postgres == null) {
                throw noDatabase();
            }
            new Migration(locked.path(), postgres, H2Login.in(environment)).run(report);
        } catch (StoreException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
    }

    public static List<String> restore(Path backup, Path dataDir) {
        return locking(
                dataDir, locked -> Restore.run(backup, locked, H2Login.in(environment(List.of())), Instant.now()));
    }

    /** Goes on with what is left of a damaged store, and returns a line for each loss. */
    public static List<String> salvage(Path dataDir, List<String> settings) {
        HeddleServer.checkSettings(settings);
        Environment environment = environment(settings);
        try {
            Postgres postgres = database(environment);
            if (postgres != null) {
                return Salvage.of(postgres, Instant.now());
            }
        } catch (StoreException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
        if (!settings.isEmpty()) {
            throw noDatabase();
        }
        if (Files.notExists(dataDir.resolve(ServerDataDir.LOCK_FILE))) {
            throw new StartupException("no server has used " + dataDir + "; name its data directory with --data-dir");
        }
        return locking(dataDir, locked -> Salvage.of(locked, H2Login.in(environment), Instant.now()));
    }

    private static List<String> locking(Path dataDir, Function<Path, List<String>> work) {
        try (ServerDataDir locked = ServerDataDir.lock(dataDir)) {
            return work.apply(locked.path());
        } catch (StoreException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
    }

    private static Environment environment(List<String> settings) {
        // The driver would log a malformed URL, which may hold the password.
        LogManager.getLogManager().reset();
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new SimpleCommandLinePropertySource(settings.toArray(String[]::new)));
        environment
                .getPropertySources()
                .addLast(new DefaultPropertiesPropertySource(
                        Map.of("spring.config.location", HeddleServer.CONFIG_LOCATION)));
        ConfigDataEnvironmentPostProcessor.applyTo(environment);
        return environment;
    }

    /** Null unless the settings or the environment name a PostgreSQL database. */
    private static @Nullable Postgres database(Environment environment) {
        return environment.getProperty("spring.datasource.url", "").startsWith("jdbc:postgresql:")
                ? Postgres.behind(OpeningStore.pool(Binder.get(environment)))
                : null;
    }

    private static StartupException noDatabase() {
        return new StartupException(
                "name the database with --spring.datasource.url=jdbc:postgresql://host:5432/database");
    }
}
