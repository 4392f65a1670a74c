package dev.heddle.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A line of the audit log: a change that was made, or an attempt at one that was refused.
 *
 * @param id opaque, and never used twice
 * @param user {@link #SERVER} for what the server does by itself, {@link #STRANGER} for a caller with no valid credential
 * @param action one of the constants here; text, so that an old client can read a new server's log
 * @param target an application, a node, a token's or a key's id; null if there is only one of its kind
 */
public record AuditEntry(
        String id,
        Instant at,
        String user,
        String action,
        @Nullable String target,
        boolean refused,
        String detail) {
    /** Neither this nor {@link #STRANGER} can be a user's name. */
    public static final String SERVER = "(server)";

    public static final String STRANGER = "(stranger)";

    public static final String SUBMIT = "app.submit";
    public static final String RERUN = "app.rerun";
    public static final String KILL = "app.kill";
    public static final String KILL_TASKS = "app.kill-tasks";
    public static final String CHANGE_APP = "app.change";
    public static final String EXEC = "container.exec";

    /** Someone other than the owner has reached a container's input, terminal or port. */
    public static final String ATTACH = "container.attach";

    public static final String CREATE_SCHEDULE = "schedule.create";
    public static final String PAUSE_SCHEDULE = "schedule.pause";
    public static final String RESUME_SCHEDULE = "schedule.resume";
    public static final String DELETE_SCHEDULE = "schedule.delete";
    public static final String SIGNAL = "app.signal";
    public static final String APPLY_QUEUES = "queues.apply";
    public static final String SET_HOSTS = "hosts.set";
    public static final String DRAIN = "node.drain";
    public static final String RESUME = "node.resume";
    public static final String CHANGE_NODE = "node.change";
    public static final String ADD_LABELS = "labels.add";
    public static final String REMOVE_LABELS = "labels.remove";
    public static final String CREATE_TOKEN = "token.create";
    public static final String REVOKE_TOKEN = "token.revoke";
    public static final String CREATE_DELEGATION = "delegation.create";
    public static final String CANCEL_DELEGATION = "delegation.cancel";
    public static final String ROLL_KEY = "key.roll";
    public static final String REFRESH_SITE = "site.refresh";
    public static final String STEP_DOWN = "server.step-down";

    /** Stands for the refusals that were too many to be logged one by one. */
    public static final String OMITTED = "audit.omitted";
}
