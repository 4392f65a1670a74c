package dev.heddle.manager.journal;

import static dev.heddle.manager.state.ChargeRecord.HOUR_MS;

import dev.heddle.api.Resources;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.ChargeRecord.Account;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Uncommitted usage, summed by hour, account and resource. It uses decimals, so sums have no rounding errors. */
public final class PendingCharges {
    private static final int THOUSANDTHS = 3;

    /** After a long outage, a row for each of its hours would be more than one commit can store in time. */
    private static final long MAX_PARTS = 7 * 24;

    private record Key(long hourMs, Account account, String resource) {}

    private final Map<Key, BigDecimal> sums = new LinkedHashMap<>();

    /** Splits the span by hour. Over a week it uses longer parts, each charged to its first hour. */
    public void add(Account account, Resources held, long fromMs, long toMs) {
        long partMs = HOUR_MS * (1 + (toMs - fromMs - 1) / (MAX_PARTS * HOUR_MS));
        long startMs = fromMs;
        while (startMs < toMs) {
            long hourMs = startMs - Math.floorMod(startMs, HOUR_MS);
            long endMs = Math.min(toMs, hourMs + partMs);
            BigDecimal seconds = BigDecimal.valueOf(endMs - startMs, THOUSANDTHS);
            add(new Key(hourMs, account, Resources.MEMORY_MB), BigDecimal.valueOf(held.memoryMb()), seconds);
            add(
                    new Key(hourMs, account, Resources.VCORES),
                    BigDecimal.valueOf(held.milliVcores(), THOUSANDTHS),
                    seconds);
            held.countable()
                    .forEach(
                            (name, amount) -> add(new Key(hourMs, account, name), BigDecimal.valueOf(amount), seconds));
            startMs = endMs;
        }
    }

    public void add(ChargeRecord charge) {
        sums.merge(new Key(charge.hourMs(), charge.account(), charge.resource()), charge.seconds(), BigDecimal::add);
    }

    private void add(Key key, BigDecimal amount, BigDecimal seconds) {
        if (amount.signum() != 0) {
            sums.merge(key, amount.multiply(seconds), BigDecimal::add);
        }
    }

    public void moveTo(PendingCharges other) {
        sums.forEach((key, sum) -> other.sums.merge(key, sum, BigDecimal::add));
        clear();
    }

    public void clear() {
        sums.clear();
    }

    public List<ChargeRecord> records() {
        return sums.entrySet().stream()
                .map(sum -> new ChargeRecord(
                        sum.getKey().hourMs, sum.getKey().account, sum.getKey().resource, sum.getValue()))
                .toList();
    }
}
