package dev.heddle.store.state;

import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** Adds charges to the table {@code resource_usage}. The lock on the epoch keeps other servers from doing so. */
public final class UsageRows {
    private static final String UPDATE =
            "update resource_usage set seconds = seconds + ? where hour_ms = ? and account = ? and resource = ?";
    private static final String INSERT = "insert into resource_usage"
            + " (seconds, hour_ms, account, resource, queue, user_name, tags) values (?, ?, ?, ?, ?, ?, ?)";

    /** The column {@code tags} of a row that has none. */
    public static final String NO_TAGS = "[]";

    private UsageRows() {}

    /** A row with tags, as a sweep read it. */
    public record Tagged(long hourMs, String account, String resource, String queue, String user, BigDecimal seconds) {}

    /**
     * Moves a row's amount to a row without tags that only sweeps write. A charge that is added meanwhile stays where it
     * is, so the totals are exact.
     */
    public static List<Sql> untag(Tagged row) {
        String sum = "untagged-" + digest(new ChargeRecord.Account(row.queue(), row.user(), List.of()));
        String key = " where hour_ms = ? and account = ? and resource = ?";
        return List.of(
                Sql.of(
                        "update resource_usage set seconds = seconds - ?" + key,
                        row.seconds(),
                        row.hourMs(),
                        row.account(),
                        row.resource()),
                Sql.of("insert into resource_usage (seconds, hour_ms, account, resource, queue, user_name, tags)")
                        .append(" select 0, hour_ms, cast(? as varchar), resource, queue, user_name,", sum)
                        .append(
                                " '" + NO_TAGS + "' from resource_usage" + key,
                                row.hourMs(),
                                row.account(),
                                row.resource())
                        .and("not exists (select 1 from resource_usage" + key + ")", row.hourMs(), sum, row.resource()),
                Sql.of(UPDATE, row.seconds(), row.hourMs(), sum, row.resource()),
                Sql.of("delete from resource_usage" + key, row.hourMs(), row.account(), row.resource())
                        .and("seconds = 0"));
    }

    static void add(Connection connection, List<ChargeRecord> charges) throws SQLException {
        if (charges.isEmpty()) {
            return;
        }
        List<ChargeRecord> firstOfTheirHour = update(connection, charges);
        if (!firstOfTheirHour.isEmpty()) {
            insert(connection, firstOfTheirHour);
        }
    }

    /** Returns those that have no row yet. */
    private static List<ChargeRecord> update(Connection connection, List<ChargeRecord> charges) throws SQLException {
        try (PreparedStatement update = connection.prepareStatement(UPDATE)) {
            for (ChargeRecord charge : charges) {
                setAmountAndKey(update, charge);
                update.addBatch();
            }
            int[] found = update.executeBatch();
            List<ChargeRecord> missing = new ArrayList<>();
            for (int i = 0; i < found.length; i++) {
                if (found[i] == 0) {
                    missing.add(charges.get(i));
                }
            }
            return missing;
        }
    }

    private static void insert(Connection connection, List<ChargeRecord> charges) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
            for (ChargeRecord charge : charges) {
                setAmountAndKey(insert, charge);
                insert.setString(5, charge.account().queue());
                insert.setString(6, Sql.storable(charge.account().user()));
                insert.setString(7, StoredJson.of(charge.account().tags()));
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private static void setAmountAndKey(PreparedStatement statement, ChargeRecord charge) throws SQLException {
        statement.setBigDecimal(1, charge.seconds());
        statement.setLong(2, charge.hourMs());
        statement.setString(3, digest(charge.account()));
        statement.setString(4, charge.resource());
    }

    /** A short key for the account, since its tags can be longer than PostgreSQL allows a key to be. */
    private static String digest(ChargeRecord.Account account) {
        String names = StoredJson.of(List.of(account.queue(), account.user(), account.tags()));
        return DigestUtils.sha256Hex(names).substring(0, 32);
    }
}
