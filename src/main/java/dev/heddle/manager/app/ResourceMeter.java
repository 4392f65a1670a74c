package dev.heddle.manager.app;

import dev.heddle.api.Resources;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.journal.PendingCharges;
import dev.heddle.manager.state.ChargeRecord.Account;
import java.util.Map;
import java.util.TreeMap;

/** Meters an application's resource-seconds, for display and for charging. A jump of the wall clock adds nothing. */
public final class ResourceMeter {
    private final Map<String, Double> seconds = new TreeMap<>(Map.of(Resources.MEMORY_MB, 0.0, Resources.VCORES, 0.0));
    private final PendingCharges uncommitted = new PendingCharges();
    private final SteadyClock clock;
    private Account account;
    private Resources held = Resources.NONE;
    private long meteredAtMs;
    private long settledAtMs;
    /** The wall time up to which an earlier server charged. It applies until this server's clock passes it. */
    private long chargedUntilMs = Long.MIN_VALUE;

    /** Whether a container without vcores shows as one in the reading. Charges stay as the scheduler counts. */
    private final boolean ofYarn;

    private long heldWithoutVcores;

    ResourceMeter(Account account, SteadyClock clock, boolean ofYarn) {
        this.ofYarn = ofYarn;
        this.account = account;
        this.clock = clock;
        meteredAtMs = clock.millis();
        settledAtMs = meteredAtMs;
    }

    /** Continues from a stored reading. {@link #held} must be what it was at that reading. */
    void resume(Map<String, Double> reading, long readAtMs) {
        seconds.putAll(reading);
        chargedUntilMs = readAtMs;
        meteredAtMs = Math.min(clock.millis(), readAtMs - clock.wallOffsetMs());
        settledAtMs = meteredAtMs;
        uncommitted.clear();
    }

    /** Usage so far stays with the previous account. */
    void switchTo(Account next) {
        advanceTo(clock.millis());
        account = next;
    }

    /** Moves the charges up to the last reading into the commit, and returns the wall time of that reading. */
    long settle(PendingCharges commit) {
        uncommitted.moveTo(commit);
        settledAtMs = meteredAtMs;
        return Math.max(chargedUntilMs, meteredAtMs + clock.wallOffsetMs());
    }

    /** The monotonic time up to which charges have gone into a commit. */
    long settledAtMs() {
        return settledAtMs;
    }

    /** Counts them from the monotonic time of their grant, which is a little before their container is made. */
    void take(Resources resources, long grantedAtMs) {
        advanceTo(grantedAtMs);
        charge(resources, withoutVcores(resources), grantedAtMs, meteredAtMs);
        heldWithoutVcores += withoutVcores(resources);
        held = held.plus(resources);
    }

    void giveBack(Resources resources, long endedAtMs) {
        advanceTo(endedAtMs);
        held = held.minus(resources);
        heldWithoutVcores -= withoutVcores(resources);
    }

    public Resources held() {
        return held;
    }

    Map<String, Double> read() {
        advanceTo(clock.millis());
        Map<String, Double> reading = new TreeMap<>(seconds);
        reading.replaceAll((name, amount) -> Math.rint(amount * 1000) / 1000);
        return reading;
    }

    private void advanceTo(long atMs) {
        if (atMs > meteredAtMs) {
            charge(held, heldWithoutVcores, meteredAtMs, atMs);
            meteredAtMs = atMs;
        }
    }

    private int withoutVcores(Resources container) {
        return ofYarn && container.milliVcores() == 0 ? 1 : 0;
    }

    private void charge(Resources resources, long withoutVcores, long sinceMs, long untilMs) {
        long offsetMs = clock.wallOffsetMs();
        long fromMs = Math.max(chargedUntilMs, sinceMs + offsetMs);
        long toMs = untilMs + offsetMs;
        if (toMs > fromMs) {
            double elapsed = (toMs - fromMs) / 1000.0;
            seconds.merge(Resources.MEMORY_MB, resources.memoryMb() * elapsed, Double::sum);
            seconds.merge(Resources.VCORES, (resources.vcores() + withoutVcores) * elapsed, Double::sum);
            resources.countable().forEach((name, amount) -> seconds.merge(name, amount * elapsed, Double::sum));
            uncommitted.add(account, resources, fromMs, toMs);
            chargedUntilMs = Long.MIN_VALUE;
        }
    }
}
