package dev.heddle.hadoop.rm;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.masters.MasterProtocol;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.rm.nodes.ConnectedNodes;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.server.rpc.RpcBackend;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * Passes each call to the {@link MasterProtocol} of the attempt that its AMRMToken names. These are kept only in memory. A
 * master that has none after a restart is told to register, and then states its requests again, as it would to YARN.
 */
public final class ConnectedMasters implements ApplicationMasterProtocol {
    private final RpcBackend server;
    private final ClusterKeys keys;
    private final ConnectedNodes nodes;
    private final Map<AttemptId, MasterProtocol> byAttempt = new ConcurrentHashMap<>();

    /** Those that were over at the last sweep. Heartbeats go on for a moment after a finish, so they stay until the next. */
    private Set<AttemptId> over = Set.of();

    ConnectedMasters(RpcBackend server, ClusterKeys keys, ConnectedNodes nodes) {
        this.nodes = nodes;
        this.server = server;
        this.keys = keys;
    }

    @Override
    public RegisterApplicationMasterResponse registerApplicationMaster(RegisterApplicationMasterRequest request)
            throws YarnException {
        return current().orElseThrow(ConnectedMasters::ended).registerApplicationMaster(request);
    }

    @Override
    public AllocateResponse allocate(AllocateRequest request) throws YarnException {
        return current().orElseThrow(ConnectedMasters::ended).allocate(request);
    }

    /** Also succeeds if the application has ended, since a restart may have lost the first reply. */
    @Override
    public FinishApplicationMasterResponse finishApplicationMaster(FinishApplicationMasterRequest request)
            throws YarnException {
        Optional<MasterProtocol> master = current();
        return master.isPresent()
                ? master.get().finishApplicationMaster(request)
                : FinishApplicationMasterResponse.newInstance(true);
    }

    /** Forgets the masters of attempts that are over. Only one thread may call it. */
    void sweep() {
        over.forEach(byAttempt::remove);
        List<AttemptId> known = List.copyOf(byAttempt.keySet());
        over = server.engine()
                .read(
                        Lane.USER,
                        manager -> CompletableFuture.completedFuture(known.stream()
                                .filter(attempt -> !manager.tokens().isCurrent(attempt))
                                .collect(Collectors.toSet())))
                .completeOnTimeout(Set.of(), 1, TimeUnit.SECONDS)
                .exceptionally(busy -> Set.of())
                .join();
    }

    /** For a server that no longer leads, since masters go on with another. */
    void forgetAll() {
        byAttempt.clear();
    }

    /** Empty if the application had its outcome before its master first called this server. */
    private Optional<MasterProtocol> current() {
        AttemptId attempt = provenAttempt();
        MasterProtocol known = byAttempt.get(attempt);
        if (known != null) {
            return Optional.of(known);
        }
        String token = keys.attemptToken(attempt);
        return new LocalMasterCalls(server, attempt, token, null)
                .findOwner()
                .map(owner -> byAttempt.computeIfAbsent(attempt, first -> {
                    LocalMasterCalls calls = new LocalMasterCalls(server, attempt, token, owner.user());
                    return new MasterProtocol(
                            new ApplicationMaster(attempt, calls),
                            calls::node,
                            () -> keys.clientKey(attempt),
                            new SignedGrantTokens(keys, nodes, attempt, owner),
                            new SiteAllocations(server.sizes(), calls::largestIn));
                }));
    }

    private static AttemptId provenAttempt() {
        return provenAttempt(Server.getRemoteUser());
    }

    static AttemptId provenAttempt(UserGroupInformation caller) {
        for (TokenIdentifier proven : caller.getTokenIdentifiers()) {
            if (proven instanceof AMRMTokenIdentifier token) {
                return YarnIds.fromYarn(token.getApplicationAttemptId());
            }
        }
        throw ProblemException.unauthenticated("a master must connect with its AMRMToken");
    }

    private static ProblemException ended() {
        return new ProblemException(410, Problem.ENDED, provenAttempt().app() + " has ended; its master should exit");
    }
}
