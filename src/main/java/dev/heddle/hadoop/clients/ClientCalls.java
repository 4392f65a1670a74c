package dev.heddle.hadoop.clients;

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
import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.records.AllocationRules;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.jspecify.annotations.Nullable;

/** What {@link ClientProtocol} needs of Heddle, as its caller. A refusal is a {@code ProblemException}. */
public interface ClientCalls {
    /** Where a browser reaches the server. */
    URI webUrl();

    String user();

    AppId newId();

    Application submit(AppSpec spec);

    Application app(AppId id);

    /** The token of a live, unmanaged application's master; null unless the caller submitted it. */
    @Nullable
    String attemptToken(Application app);

    /** The key of the tokens for the attempt's master. Refused with a 403 unless the caller may call that. */
    byte[] clientKey(AttemptId attempt);

    Stream<Application> apps(AppFilter filter);

    Application kill(AppId id, @Nullable String reason);

    Application change(AppId id, AppChange change);

    Stream<Attempt> attempts(AppId id);

    Stream<Container> containers(AppId id);

    Container container(ContainerId id);

    List<Node> nodes();

    /** The most that a container may have; zero if that takes a node to tell, and there is none. */
    Resources largestContainer();

    AllocationRules allocations();

    /** Every node label, also those without a node, where the server can tell. */
    default Optional<List<NodeLabel>> labels() {
        return Optional.empty();
    }

    List<QueueInfo> queues();

    List<QueueActivity> queueActivity();

    /** Null over HTTP, where the caller has a token already. */
    default @Nullable DelegationCalls delegations() {
        return null;
    }

    /** Null over HTTP, where the master gets the adapter too, and so cannot run on a NodeManager. */
    default @Nullable NodeManagerCalls nodeManagers() {
        return null;
    }
}
