package dev.heddle.manager.master;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.dispatch.LivenessMonitor;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.app.AppDriver;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.ClusterRecord;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;

/** Serves the calls of application masters: register, allocate and finish. */
public final class ApplicationMasterService {
    private static final long MAX_WAIT_MS = 30_000;

    private final RMContext context;
    private final AppRegistry apps;
    private final ClusterIdentity identity;
    private final Runnable scheduling;
    private final LivenessMonitor<MasterDriver> liveness;
    private YarnCredentials credentials = (launch, attempt) -> launch;

    public ApplicationMasterService(
            RMContext context, AppRegistry apps, ClusterIdentity identity, Runnable scheduling) {
        this.context = context;
        this.apps = apps;
        this.identity = identity;
        this.scheduling = scheduling;
        this.liveness = new LivenessMonitor<>(
                context.dispatcher(), context.settings().masterExpiry().toMillis(), MasterDriver::livenessExpired);
    }

    public void launchWith(YarnCredentials credentials) {
        this.credentials = credentials;
    }

    /** The user whose master this is. Empty if the application already has its outcome. */
    public CompletableFuture<Optional<AppOwner>> owner(AttemptId id, String bearer) {
        return context.journal().whenDurable(current(id, bearer).map(master -> AppOwner.of(apps.get(id.app()))));
    }

    /** Empty unless the application is live. */
    public Optional<AppOwner> ownerOf(AppId id) {
        return Optional.ofNullable(apps.findLive(id)).map(AppOwner::of);
    }

    /** The epoch in the ids of the containers that this manager grants an attempt. Any thread may call the result. */
    public ToIntFunction<AttemptId> idEpochs() {
        ClusterRecord cluster = context.cluster();
        int epoch = context.epoch();
        return attempt -> cluster.containerId(epoch, attempt, 1).epoch();
    }

    public AppDriver newDriver(RMApp app) {
        MasterLaunch launch = new MasterLaunch(app, identity, (plain, attempt) -> credentials.addTo(plain, attempt));
        return new MasterDriver(context, app, launch, liveness, apps.budget().open(app.user()));
    }

    public CompletableFuture<RegisterReply> register(AttemptId id, String bearer, MasterAddress address) {
        return register(id, bearer, address, false);
    }

    /** @param overRpc whether the master speaks Hadoop RPC, and so can use NodeManagers */
    public CompletableFuture<RegisterReply> register(
            AttemptId id, String bearer, MasterAddress address, boolean overRpc) {
        MasterDriver master = current(id, bearer).orElseThrow(() -> MasterDriver.ended(id.app()));
        return context.journal().whenDurable(master.register(address, overRpc));
    }

    public CompletableFuture<UnsignedReply> allocate(AttemptId id, String bearer, AllocateRequest request) {
        MasterDriver master = current(id, bearer).orElseThrow(() -> MasterDriver.ended(id.app()));
        MasterSession session = master.workers().session();
        if (session == null) {
            throw resync("the master is not registered with this server");
        }
        return switch (session.responses().classify(request.responseId())) {
            case NEXT -> advance(master, session, request);
            case REPEAT -> session.responses().lastCall();
            case UNKNOWN -> throw resync("responseId " + request.responseId() + " is not that of the last reply");
        };
    }

    /** Also succeeds if the application has already ended, so the call can be retried. */
    public CompletableFuture<Boolean> finish(AttemptId id, String bearer, FinishRequest request) {
        current(id, bearer).ifPresent(master -> master.finish(request));
        scheduling.run();
        return context.journal().whenDurable(true);
    }

    /** Checks that the master may declare uploads for the node, and returns the user whose uploads they must be. */
    public CompletableFuture<String> uploader(AttemptId id, String bearer, NodeId node) {
        if (current(id, bearer).isEmpty()) {
            throw MasterDriver.ended(id.app());
        }
        RMApp app = apps.get(id.app());
        if (!app.containers().hasUsed(node)) {
            throw ProblemException.notFound(id.app() + " has no container on " + node);
        }
        return CompletableFuture.completedFuture(app.user());
    }

    private CompletableFuture<UnsignedReply> advance(
            MasterDriver master, MasterSession session, AllocateRequest request) {
        master.workers().check(request);
        CompletableFuture<UnsignedReply> call = session.responses().advance();
        master.allocate(request);
        scheduling.run();
        // A master sends nothing while its call is parked, so answer well before it would expire.
        long maxWaitMs = Math.min(MAX_WAIT_MS, context.settings().masterExpiry().toMillis() / 2);
        session.answerOrPark(call, Math.min(request.waitMs(), maxWaitMs));
        return call;
    }

    /** Checks the token, and returns the attempt's driver. Empty if the application already has its outcome. */
    private Optional<MasterDriver> current(AttemptId id, String bearer) {
        AttemptId proven = identity.verifyAttemptToken(bearer);
        if (!proven.equals(id)) {
            throw ProblemException.forbidden("the token is for " + proven + ", not " + id);
        }
        RMApp app = apps.find(id.app());
        if (app == null || !(app.driver() instanceof MasterDriver master)) {
            return Optional.empty();
        }
        if (!master.attempt().id().equals(id)) {
            throw MasterDriver.superseded(id);
        }
        return app.isOpen() ? Optional.of(master) : Optional.empty();
    }

    private static ProblemException resync(String why) {
        return new ProblemException(409, Problem.RESYNC, why + "; register again, then resend the asks");
    }
}
