package dev.heddle.store.backup;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.Statement;
import org.springframework.core.env.Environment;

/**
 * The user and password of an embedded store. It has none, since they would guard nothing in an unencrypted file. But
 * 0.1.0 made it with those in the settings, which are needed until they have been {@linkplain #removeFrom removed}.
 */
public record H2Login(String user, String password) {
    public static final H2Login NONE = new H2Login("", "");

    public static H2Login in(Environment settings) {
        return new H2Login(setting(settings, "username"), setting(settings, "password"));
    }

    /** This login if the store refuses {@link #NONE}, and otherwise that. It writes nothing. */
    public H2Login ifNeededBy(Path dataDir) {
        if (equals(NONE) || StoreConfiguration.h2File(dataDir).toFile().length() == 0) {
            return NONE;
        }
        try {
            NONE.connect(ReadOnlyStore.url(dataDir)).close();
            return NONE;
        } catch (SQLInvalidAuthorizationSpecException refused) {
            return this;
        } catch (SQLException e) {
            throw cannotOpen(dataDir, e);
        }
    }

    /** Lets {@link #NONE} open the store, which this login opens. */
    void removeFrom(Path dataDir) {
        if (equals(NONE)) {
            return;
        }
        try (Connection store = connect(StoreConfiguration.h2Url(dataDir) + ";IFEXISTS=TRUE");
                Statement statement = store.createStatement()) {
            statement.execute(
                    user.isEmpty() ? "alter user \"\" set password ''" : "create user \"\" password '' admin");
            Database.syncEmbedded(store);
        } catch (SQLInvalidAuthorizationSpecException e) {
            throw cannotOpen(dataDir, e);
        } catch (SQLException e) {
            throw Database.cannotOpen(e);
        }
    }

    Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, user, password);
    }

    static StoreException cannotOpen(Path dataDir, SQLException failure) {
        if (failure instanceof SQLInvalidAuthorizationSpecException) {
            return new StoreException(
                    "Heddle 0.1.0 made this store with another user or password; set SPRING_DATASOURCE_USERNAME and"
                            + " SPRING_DATASOURCE_PASSWORD as that server had them. Before `heddle migrate`, start a"
                            + " server so, which removes both",
                    failure);
        }
        return Database.isAlreadyOpen(failure)
                ? Database.cannotOpen(failure)
                : new CommitMarker(dataDir).damaged(failure);
    }

    @Override
    public String toString() {
        return user;
    }

    private static String setting(Environment settings, String name) {
        return settings.getProperty(
                "spring.datasource.hikari." + name, settings.getProperty("spring.datasource." + name, ""));
    }
}
