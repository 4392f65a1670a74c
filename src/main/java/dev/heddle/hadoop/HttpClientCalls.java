package dev.heddle.hadoop;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Node;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.hadoop.clients.ClientCalls;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.records.MinimumAllocations;
import dev.heddle.hadoop.records.YarnRecords;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's calls, over HTTP. */
final class HttpClientCalls implements ClientCalls {
    private static final Logger LOG = LoggerFactory.getLogger(HttpClientCalls.class);

    private final HeddleClient heddle;
    private final URI server;
    private final String hadoopUser = HadoopTokens.currentUser().getShortUserName();

    /** Heddle shows an unmanaged master's token once, to its submitter; YARN's clients look for it in the report. */
    private final Map<AppId, String> unmanagedTokens = new ConcurrentHashMap<>();

    HttpClientCalls(Connection connection) {
        this.heddle = new HeddleClient(connection);
        this.server = connection.urls().get(0);
    }

    @Override
    public URI webUrl() {
        return server;
    }

    @Override
    public String user() {
        return heddle.whoami().user();
    }

    @Override
    public AppId newId() {
        return heddle.newId();
    }

    @Override
    public Application submit(AppSpec spec) {
        // MapReduce's master looks for its files in a folder that is named after the application's owner.
        if ("MAPREDUCE".equals(spec.type())) {
            mismatch(user()).ifPresent(why -> {
                throw ProblemException.invalid(why);
            });
        }
        Application app = heddle.submit(spec);
        mismatch(app.user()).ifPresent(LOG::warn);
        if (app.attemptToken() != null) {
            unmanagedTokens.put(app.id(), app.attemptToken());
        }
        return app;
    }

    @Override
    public Application app(AppId id) {
        return heddle.app(id);
    }

    @Override
    public @Nullable String attemptToken(Application app) {
        if (app.state().ended()) {
            unmanagedTokens.remove(app.id());
        }
        return unmanagedTokens.get(app.id());
    }

    @Override
    public byte[] clientKey(AttemptId attempt) {
        return Base64.getDecoder().decode(heddle.clientKey(attempt).key());
    }

    @Override
    public Stream<Application> apps(AppFilter filter) {
        return heddle.apps(filter).stream();
    }

    @Override
    public Application kill(AppId id, @Nullable String reason) {
        return heddle.kill(id, reason);
    }

    @Override
    public Application change(AppId id, AppChange change) {
        return heddle.change(id, change);
    }

    @Override
    public Stream<Attempt> attempts(AppId id) {
        return heddle.attempts(id).stream();
    }

    @Override
    public Stream<Container> containers(AppId id) {
        return heddle.containers(id).stream();
    }

    @Override
    public Container container(ContainerId id) {
        return heddle.container(id);
    }

    @Override
    public List<Node> nodes() {
        return heddle.nodes().toList();
    }

    @Override
    public AllocationRules allocations() {
        return new MinimumAllocations();
    }

    @Override
    public Resources largestContainer() {
        return heddle.nodes().stream()
                .filter(node -> YarnRecords.toYarn(node.state()).isActiveState())
                .map(Node::resources)
                .reduce(Resources.NONE, Resources::max);
    }

    @Override
    public List<QueueInfo> queues() {
        return heddle.queues().toList();
    }

    @Override
    public List<QueueActivity> queueActivity() {
        return heddle.queueActivity().toList();
    }

    private Optional<String> mismatch(String owner) {
        return owner.equals(hadoopUser)
                ? Optional.empty()
                : Optional.of("the token is " + owner + "'s, but Hadoop's user is " + hadoopUser
                        + ", whose staged files the job may not find or read; use a token of " + hadoopUser
                        + ", or run Hadoop as " + owner);
    }
}
