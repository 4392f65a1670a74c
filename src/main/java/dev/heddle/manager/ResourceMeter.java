package dev.heddle.manager;

import dev.heddle.api.Resources;
import dev.heddle.manager.state.ChargeRecord.Account;
import java.util.Map;
import java.util.TreeMap;

/** Adds up resources held over time, for the application to show and for its account to be charged. */
final class ResourceMeter {
    private final Map<String, Double> seconds = new TreeMap<>(Map.of(Resources.MEMORY_MB, 0.0, Resources.VCORES, 0.0));
    private final Charges uncommitted = new Charges();
    private Account account;
    private Resources held = Resources.NONE;
    private long meteredAtMs;
    private long settledAtMs;

    ResourceMeter(Account account, long nowMs) {
        this.account = account;
        meteredAtMs = nowMs;
        settledAtMs = nowMs;
    }

    /** Carries on from a stored reading, taken while {@link #held} was what it is now. */
    void resume(Map<String, Double> reading, long readAtMs) {
        seconds.putAll(reading);
        meteredAtMs = readAtMs;
        settledAtMs = readAtMs;
        uncommitted.clear();
    }

    /** What has run so far stays with the account before. */
    void switchTo(Account next, long nowMs) {
        advance(nowMs);
        account = next;
    }

    /** Hands over the charges up to the last reading, and returns its time, which is never set back with the clock. */
    long settle(Charges commit) {
        uncommitted.moveTo(commit);
        settledAtMs = meteredAtMs;
        return meteredAtMs;
    }

    /** Up to when its charges have been handed over. */
    long settledAtMs() {
        return settledAtMs;
    }

    void take(Resources resources, long nowMs) {
        advance(nowMs);
        held = held.plus(resources);
    }

    void giveBack(Resources resources, long nowMs) {
        advance(nowMs);
        held = held.minus(resources);
    }

    Resources held() {
        return held;
    }

    Map<String, Double> read(long nowMs) {
        advance(nowMs);
        Map<String, Double> reading = new TreeMap<>(seconds);
        reading.replaceAll((name, amount) -> Math.rint(amount * 1000) / 1000);
        return reading;
    }

    private void advance(long nowMs) {
        if (nowMs > meteredAtMs) {
            double elapsed = (nowMs - meteredAtMs) / 1000.0;
            seconds.merge(Resources.MEMORY_MB, held.memoryMb() * elapsed, Double::sum);
            seconds.merge(Resources.VCORES, held.vcores() * elapsed, Double::sum);
            held.countable().forEach((name, amount) -> seconds.merge(name, amount * elapsed, Double::sum));
            uncommitted.add(account, held, meteredAtMs, nowMs);
            meteredAtMs = nowMs;
        }
    }
}
