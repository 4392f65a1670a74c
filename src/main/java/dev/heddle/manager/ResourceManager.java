package dev.heddle.manager;

import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.access.DelegationService;
import dev.heddle.manager.access.TokenService;
import dev.heddle.manager.app.AppDependencies;
import dev.heddle.manager.app.AppDriver;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.ClientService;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.RMAppAttempt;
import dev.heddle.manager.app.SubmissionService;
import dev.heddle.manager.app.UnreadableApps;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.job.JobDriver;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.manager.journal.AuditTrail;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.journal.StoredSettings;
import dev.heddle.manager.master.ApplicationMasterService;
import dev.heddle.manager.master.MasterSession;
import dev.heddle.manager.node.HostFilter;
import dev.heddle.manager.node.ImportedLabels;
import dev.heddle.manager.node.KeyService;
import dev.heddle.manager.node.NodeAdminService;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.node.PartitionService;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.node.ResourceTrackerService;
import dev.heddle.manager.renewal.TokenRenewal;
import dev.heddle.manager.runtime.LongPolls;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.StateCounts;
import dev.heddle.manager.runtime.SuspendedNodes;
import dev.heddle.manager.schedule.ScheduleService;
import dev.heddle.manager.state.Commit;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.scheduler.Scheduler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Builds the manager for one epoch from the stored state, and gives access to its services.
 *
 * <p>Every method, here and on the services, is called on the dispatcher. A service either throws a
 * {@link ProblemException} and changes nothing, or returns a future that completes when its result is durable. After
 * each call or timer, the owner calls {@link #nextCommit}, stores the changes, releases the replies, and then calls
 * {@link #committed}.
 */
public final class ResourceManager {

    private final Journal journal = new Journal();
    private final LongPolls longPolls;
    private final SchedulingLoop scheduling;
    private final ClusterIdentity identity;
    private final SubmissionService submissions;
    private final ClientService clients;
    private final ScheduleService schedules;
    private final ResourceTrackerService tracker;
    private final ApplicationMasterService masters;
    private final AdminService admin;
    private final NodeAdminService nodeAdmin;
    private final AppliedChanges changes;
    private final PartitionService partitions;
    private final KeyService keys;
    private final TokenService tokens;
    private final TokenRenewal renewal;
    private final DelegationService delegations;
    private final ClusterViews views;
    private final StreamAccess streams;
    private final AuditTrail audit;
    private final StoredUsage usage;

    public ResourceManager(
            ManagerSettings settings,
            Dispatcher dispatcher,
            RandomGenerator random,
            RecoveredState stored,
            ManagerListener listener) {
        this(settings, dispatcher, random, stored, listener, scheduler -> {});
    }

    /** @param beforeRecovery gets the scheduler after its queue file is applied, before any node or application */
    ResourceManager(
            ManagerSettings settings,
            Dispatcher dispatcher,
            RandomGenerator random,
            RecoveredState stored,
            ManagerListener listener,
            Consumer<Scheduler> beforeRecovery) {
        NodeRegistry nodes = new NodeRegistry();
        AppRegistry apps = new AppRegistry(dispatcher, settings.appMemoryBytes(), settings.maxLiveTasks());
        longPolls = new LongPolls(dispatcher, settings.maxParkedCalls());
        scheduling = new SchedulingLoop(dispatcher, journal, nodes, apps, listener);
        identity = ClusterIdentity.recover(
                journal, stored, dispatcher.clock().wallTime().toEpochMilli(), random);
        StoredSettings storedSettings = new StoredSettings(journal, stored.settings());
        audit = new AuditTrail(journal, dispatcher, storedSettings, stored.epoch());
        RMContext context = new RMContext(
                stored.epoch(),
                identity.record(),
                settings,
                dispatcher,
                journal,
                audit,
                storedSettings,
                longPolls,
                random,
                scheduling.scheduler(),
                listener,
                new SuspendedNodes(settings.maxSuspendedPercent()),
                new StateCounts<>(),
                new StateCounts<>());
        HostFilter hosts = new HostFilter(storedSettings);
        masters = new ApplicationMasterService(context, apps, identity, scheduling::run);
        Function<RMApp, AppDriver> drivers =
                app -> app.spec().kind() == Application.Kind.JOB ? new JobDriver(context, app) : masters.newDriver(app);
        UnreadableApps unreadable = new UnreadableApps(context, stored.unreadable());
        renewal = new TokenRenewal(context, apps);
        AppDependencies dependencies = new AppDependencies(context, apps, unreadable, identity);
        submissions =
                new SubmissionService(context, apps, dependencies, nodes, drivers, identity, renewal, scheduling::run);
        clients = new ClientService(context, apps, unreadable, dependencies, scheduling::run);
        ImportedLabels importedLabels = new ImportedLabels(storedSettings);
        tracker = new ResourceTrackerService(context, nodes, hosts, importedLabels, apps, identity, scheduling::run);
        tokens = new TokenService(context, apps::isCurrent, identity);
        schedules = new ScheduleService(context, apps, submissions, tokens);
        dependencies.onEnd(schedules::appEnded);
        admin = new AdminService(context, scheduling);
        usage = new StoredUsage(context);
        changes = new AppliedChanges(context.journal(), context.storedSettings());
        nodeAdmin = new NodeAdminService(context, nodes, hosts, scheduling::run);
        partitions = new PartitionService(context, nodes, nodeAdmin, importedLabels, admin::exclusiveLabels);
        keys = new KeyService(context, identity, nodes);
        delegations = new DelegationService(context, tokens.credentials());
        views = new ClusterViews(context, nodes, apps, unreadable, identity.id());
        streams = new StreamAccess(apps, views, context);

        // An event is handled after the transition that posted it, so that no state machine is entered twice at once,
        // and before the next scheduling pass, so that the scheduler sees all its consequences.
        dispatcher.register(RMContainer.Ended.class, event -> {
            event.container().app().containerEnded(event.container());
            event.container().node().containerEnded();
        });
        dispatcher.register(RMAppAttempt.Ended.class, event -> event.driver().attemptEnded(event.attempt()));
        dispatcher.register(JobDriver.Review.class, event -> event.action().run());
        dispatcher.register(RMApp.Ended.class, event -> {
            clients.appEnded(event.app());
            renewal.appEnded(event.app().id());
        });
        dispatcher.register(MasterSession.WakeUp.class, event -> event.session().answerParked());

        beforeRecovery.accept(scheduling.scheduler());
        Recovery.load(stored, tracker::recover, submissions::recover);
    }

    /** The tables of the four life cycles. */
    public static List<StateMachine<?, ?, ?>> lifeCycles() {
        return List.of(RMApp.LIFE_CYCLE, RMAppAttempt.LIFE_CYCLE, RMNode.LIFE_CYCLE, RMContainer.LIFE_CYCLE);
    }

    /** Runs a call on a service. An error can reveal state too, so it waits for the commit as a reply does. */
    public <T> CompletableFuture<T> serve(Function<ResourceManager, CompletableFuture<T>> operation) {
        try {
            return operation.apply(this);
        } catch (ProblemException refusal) {
            CompletableFuture<T> call = new CompletableFuture<>();
            journal.refuseWhenDurable(call, refusal);
            return call;
        }
    }

    /** Runs a read-only call. A bug in it cannot corrupt the state, so it fails only that call. */
    public <T> CompletableFuture<T> read(Function<ResourceManager, CompletableFuture<T>> operation) {
        try {
            return serve(operation);
        } catch (RuntimeException | AssertionError | StackOverflowError bug) {
            return CompletableFuture.failedFuture(bug);
        }
    }

    public SubmissionService submissions() {
        return submissions;
    }

    public ClientService clients() {
        return clients;
    }

    public ScheduleService schedules() {
        return schedules;
    }

    public ResourceTrackerService nodes() {
        return tracker;
    }

    public ApplicationMasterService masters() {
        return masters;
    }

    public AdminService admin() {
        return admin;
    }

    public AppliedChanges changes() {
        return changes;
    }

    public NodeAdminService nodeAdmin() {
        return nodeAdmin;
    }

    public PartitionService partitions() {
        return partitions;
    }

    public AuditTrail audit() {
        return audit;
    }

    public KeyService keys() {
        return keys;
    }

    public TokenService tokens() {
        return tokens;
    }

    public TokenRenewal renewal() {
        return renewal;
    }

    public DelegationService delegations() {
        return delegations;
    }

    public StreamAccess streams() {
        return streams;
    }

    public ClusterViews views() {
        return views;
    }

    /** The token with which the attempt's master calls this manager. */
    public String attemptToken(AttemptId attempt) {
        return identity.attemptToken(attempt);
    }

    SchedulingLoop scheduling() {
        return scheduling;
    }

    public long clusterId() {
        return identity.id();
    }

    /** Runs the scheduler, and returns the uncommitted changes. Empty while a commit is in flight. */
    public Optional<Commit> nextCommit() {
        scheduling.run();
        usage.save();
        Optional<Commit> commit = journal.nextCommit();
        if (commit.isPresent()) {
            scheduling.commitBegan();
        }
        return commit;
    }

    public void committed() {
        journal.committed();
    }

    /** Refuses every call that still waits. The manager must not be used again. */
    public void abandon(ProblemException why) {
        tokens.credentials().retire();
        journal.abandon(why);
        longPolls.abandon(why);
    }
}
