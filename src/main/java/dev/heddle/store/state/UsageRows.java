package dev.heddle.store.state;

import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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

    /** A row with tags, as a sweep read it. Its components are named after the columns. */
    public record Tagged(
            long hourMs,
            String account,
            String resource,
            String queue,
            String userName,
            BigDecimal seconds,
            long bytes) {}

    /**
     * Moves a row's amount to a row without tags that only sweeps write. A charge that is added meanwhile stays where it
     * is, so the totals are exact.
     */
    public static List<Sql> untag(Tagged row) {
        String sum = "untagged-" + digest(new ChargeRecord.Account(row.queue(), row.userName(), List.of()));
        String key = " where hour_ms = ? and account = ? and resource = ?";
        Sql tagged = Sql.of(key, row.hourMs(), row.account(), row.resource());
        return List.of(
                Sql.of("update resource_usage set seconds = seconds - ?", row.seconds())
                        .append(tagged),
                Sql.of("insert into resource_usage (seconds, hour_ms, account, resource, queue, user_name, tags)")
                        .append(" select 0, hour_ms, cast(? as varchar), resource, queue, user_name,", sum)
                        .append(" '" + NO_TAGS + "' from resource_usage")
                        .append(tagged)
                        .and("not exists (select 1 from resource_usage" + key + ")", row.hourMs(), sum, row.resource()),
                Sql.of(UPDATE, row.seconds(), row.hourMs(), sum, row.resource()),
                Sql.of("delete from resource_usage").append(tagged).and("seconds = 0"));
    }

    static void add(Connection connection, List<ChargeRecord> charges) throws SQLException {
        int[] found = Sql.executeBatch(
                connection, charges.stream().map(UsageRows::update).toList());
        List<Sql> firstOfTheirHour = IntStream.range(0, found.length)
                .filter(i -> found[i] == 0)
                .mapToObj(i -> insert(charges.get(i)))
                .toList();
        Sql.executeBatch(connection, firstOfTheirHour);
    }

    private static Sql update(ChargeRecord charge) {
        return new Sql(UPDATE, List.of(charge.seconds(), charge.hourMs(), digest(charge.account()), charge.resource()));
    }

    private static Sql insert(ChargeRecord charge) {
        ChargeRecord.Account account = charge.account();
        List<Object> values = new ArrayList<>(update(charge).arguments());
        values.addAll(List.of(account.queue(), Sql.storable(account.user()), StoredJson.of(account.tags())));
        return new Sql(INSERT, values);
    }

    /** A short key for the account, since its tags can be longer than PostgreSQL allows a key to be. */
    private static String digest(ChargeRecord.Account account) {
        String names = StoredJson.of(List.of(account.queue(), account.user(), account.tags()));
        return DigestUtils.sha256Hex(names).substring(0, 32);
    }
}
