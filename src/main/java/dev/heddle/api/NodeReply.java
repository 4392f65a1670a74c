package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server's answer to a registration or a heartbeat. Only a heartbeat's carries commands.
 *
 * @param rmIdentifier the server's epoch; in the answer to a registration
 * @param forget completed containers whose end is safely stored
 * @param finishedApps applications whose files on the node can go
 * @param currentAttempts attempts that have taken over containers on the node, whose earlier masters it must refuse
 * @param resources the node's size, which an administrator may have set; at registration, and when it changes
 * @param diagnostics the reason for a refusal; otherwise why the node gets no work, if it is drained or suspended
 * @param logLeases readers that have attached, renewed or detached; they apply before this reply's launches
 * @param withdrawnGpus the devices that no container may be given; the whole list comes whenever {@code resources} does
 * @param resize running containers that are to have another size
 * @param signal running containers whose processes are to get a signal
 * @param systemCredentials for applications that have used the node; they apply before this reply's launches
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NodeReply(
        NodeAction action,
        long responseId,
        @Nullable Integer rmIdentifier,
        long nextHeartbeatMs,
        List<Start> launch,
        List<Stop> stop,
        List<ContainerId> forget,
        List<AppId> finishedApps,
        @Internal List<AttemptId> currentAttempts,
        @Nullable MasterKey masterKey,
        @Nullable Resources resources,
        @Nullable String diagnostics,
        @Internal List<LogLease> logLeases,
        @Internal List<String> withdrawnGpus,
        @Internal List<Resize> resize,
        @Internal List<Signalling> signal,
        @Internal List<SystemCredentials> systemCredentials) {

    /** @param yarn what the application's YARN submission says about its logs and who may see them */
    public record Start(
            ContainerId containerId,
            String user,
            Resources resources,
            Launch launch,
            @Internal @Nullable AvoidedGpus avoidGpus,
            @Internal @Nullable Staging staging,
            @Experimental @Nullable YarnOptions yarn) {
        /** On any of the node's GPUs, without inputs or a checkpoint. */
        public Start(ContainerId containerId, String user, Resources resources, Launch launch) {
            this(containerId, user, resources, launch, null, null, null);
        }
    }

    /** If the agent does not know the container yet, it must refuse to start it later. */
    public record Stop(ContainerId containerId, ExitReason reason) {}

    /** The agent answers with a {@link Heartbeat.Resized} that has the same {@code id}. */
    @Internal
    public record Resize(ContainerId containerId, long id, Resources resources) {}

    /**
     * {@code KILL} goes to all of the container's processes. Any other signal goes to those that handle it, and if none
     * does and {@code force} is set, to all.
     */
    @Internal
    public record Signalling(ContainerId containerId, Signal signal, boolean force) {}

    /**
     * Tokens that the server got for an application's user. Until the application has finished and its logs are
     * aggregated, the node uses them to fetch files and write logs, in preference to a launch's own. They replace the
     * application's earlier ones, and come again after each registration.
     *
     * @param credentials Hadoop's token file, in base64
     */
    @Internal
    public record SystemCredentials(AppId appId, String credentials) {
        @Override
        public String toString() {
            return "the system credentials of " + appId;
        }
    }

    public NodeReply {
        launch = Checks.list("launch", launch);
        stop = Checks.list("stop", stop);
        forget = Checks.list("forget", forget);
        finishedApps = Checks.list("finishedApps", finishedApps);
        currentAttempts = Checks.list("currentAttempts", currentAttempts);
        logLeases = Checks.list("logLeases", logLeases);
        withdrawnGpus = Checks.list("withdrawnGpus", withdrawnGpus);
        resize = Checks.list("resize", resize);
        signal = Checks.list("signal", signal);
        systemCredentials = Checks.list("systemCredentials", systemCredentials);
    }

    /** A RESYNC or a SHUTDOWN. */
    @Internal
    public static NodeReply refusal(NodeAction action, long nextHeartbeatMs, String why) {
        return new NodeReply(
                action,
                0,
                null,
                nextHeartbeatMs,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                why,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
