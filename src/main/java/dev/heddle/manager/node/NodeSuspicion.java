package dev.heddle.manager.node;

import dev.heddle.api.NodeId;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the failures of separate task groups say about one node. When three fail there with no success in between, one
 * task is run elsewhere as a trial. If it succeeds, the node is at fault until something succeeds on it.
 */
public final class NodeSuspicion {
    /** How long a trial may wait for room. */
    public static final long TRIAL_WAIT_MS = 300_000;

    private static final long MEMORY_MS = 3_600_000;
    private static final int SUSPICIOUS = 3;
    private static final int MAX_NEEDED = 96;

    private final RMContext context;
    private final NodeId node;
    private final DeadlineTimer trialCheck;
    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private int failures;
    private long lastFailureMs;
    private String lastUser = "";
    private long successesBefore;

    /** It doubles with each trial that fails, so work that simply fails is seldom run twice. */
    private int needed = SUSPICIOUS;

    private long refutedAtMs;
    private boolean atFault;
    private @Nullable BooleanSupplier trial;

    NodeSuspicion(RMContext context, NodeId node) {
        this.context = context;
        this.node = node;
        this.trialCheck = new DeadlineTimer(context.dispatcher());
    }

    /**
     * Counts one more group that has failed here. Someone who tries one job after another, with nothing to compare them
     * to, is probably debugging, so that counts once.
     */
    public void count(String user) {
        long nowMs = context.nowMs();
        failures = nowMs - lastFailureMs < MEMORY_MS ? failures : 0;
        boolean debugging = failures > 0
                && user.equals(lastUser)
                && successesBefore == context.suspended().successes()
                && context.scheduler().runningAppsOf(user) - context.suspended().servicesOf(user) <= 1;
        lastUser = user;
        successesBefore = context.suspended().successes();
        failures += debugging ? 0 : 1;
        needed = nowMs - refutedAtMs < MEMORY_MS ? needed : SUSPICIOUS;
        lastFailureMs = nowMs;
        context.suspended().noteFailing(node, nowMs, debugging ? user : null);
    }

    public boolean isAtFault() {
        return atFault;
    }

    public boolean hasTrial() {
        return trial != null;
    }

    public boolean needsTrial() {
        return failures >= needed && trial == null && !atFault;
    }

    /** {@code isRunning} also identifies the trial. */
    public void beginTrial(BooleanSupplier isRunning) {
        trial = isRunning;
        checkTrial(isRunning, context.nowMs() + MEMORY_MS);
    }

    private void checkTrial(BooleanSupplier isRunning, long endMs) {
        trialCheck.setIn(TRIAL_WAIT_MS, () -> {
            if (isRunning.getAsBoolean() && context.nowMs() < endMs) {
                checkTrial(isRunning, endMs);
            } else {
                refute();
            }
        });
    }

    /** For a trial that ends without a result. */
    public void dropTrial(BooleanSupplier which) {
        if (which.equals(trial)) {
            endTrial();
        }
    }

    /** Runs that once, when the trial is over. It may be called in the middle of a container's transition. */
    public void afterTrial(Runnable action) {
        waiting.add(action);
    }

    /** Work that failed here has succeeded elsewhere. */
    public void confirm() {
        if (failures >= SUSPICIOUS) {
            blame();
        }
    }

    void blame() {
        atFault = true;
        endTrial();
    }

    /** Work that was run again on account of this node has failed elsewhere too. */
    public void refute() {
        if (trial != null) {
            failures = 0;
            needed = Math.min(needed * 2, MAX_NEEDED);
            refutedAtMs = context.nowMs();
        }
        atFault = false;
        endTrial();
    }

    void clear() {
        context.suspended().countSuccess();
        if (lastFailureMs != 0 || failures > 0 || atFault) {
            lastFailureMs = 0;
            failures = 0;
            atFault = false;
            context.suspended().noteWorking(node);
            endTrial();
        }
    }

    private void endTrial() {
        trial = null;
        trialCheck.cancel();
        waiting.forEach(Runnable::run);
        waiting.clear();
    }
}
