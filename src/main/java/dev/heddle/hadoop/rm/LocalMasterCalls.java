package dev.heddle.hadoop.rm;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AttemptId;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.client.MasterCalls;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.master.AppOwner;
import dev.heddle.manager.master.ApplicationMasterService;
import dev.heddle.server.auth.RouteRules;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import dev.heddle.token.TokenTerms;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hadoop.ipc.Server;
import org.jspecify.annotations.Nullable;

/** One master's calls, in the server's process. {@code owner} is null while it is not yet known. */
record LocalMasterCalls(
        RpcBackend server,
        AttemptId attempt,
        String token,
        @Nullable String owner) implements MasterCalls, RpcCaller {
    private static final HttpTwin REGISTER = HttpTwin.of("POST /api/v1/attempts/{attemptId}/register");
    private static final HttpTwin ALLOCATE = HttpTwin.of(RouteRules.ALLOCATE);
    private static final HttpTwin FINISH = HttpTwin.of("POST /api/v1/attempts/{attemptId}/finish");
    private static final HttpTwin NODE = HttpTwin.of("GET /api/v1/nodes/{nodeId}");

    @Override
    public String address() {
        return Server.getRemoteAddress();
    }

    @Override
    public Duration age() {
        return CallDetails.age();
    }

    @Override
    public Caller authenticate() {
        return Caller.master(attempt);
    }

    @Override
    public RegisterReply register(MasterAddress address) {
        return call(REGISTER, masters -> masters.register(attempt, token, address, true));
    }

    @Override
    public AllocateReply allocate(AllocateRequest request) {
        return call(ALLOCATE, masters -> masters.allocate(attempt, token, request))
                .with(grant -> grant.withToken(
                        new TokenTerms(grant.signer().keyId(), grant.claims().expiresAtMs()).text()));
    }

    @Override
    public void finish(FinishRequest request) {
        call(FINISH, masters -> masters.finish(attempt, token, request));
    }

    @Override
    public String toString() {
        return attempt.toString();
    }

    /** Empty if the application already has its outcome. */
    Optional<AppOwner> findOwner() {
        return call(REGISTER, masters -> masters.owner(attempt, token));
    }

    Resources largestIn(String queue) {
        return server.guard().call(this, REGISTER, null, caller -> SiteAllocations.largest(server, queue));
    }

    Node node(NodeId id) {
        return server.guard().call(this, NODE, null, caller -> server.cluster().showNode(id));
    }

    private <T> T call(HttpTwin twin, Function<ApplicationMasterService, CompletableFuture<T>> call) {
        return server.guard()
                .call(
                        this,
                        twin,
                        null,
                        caller -> server.engine().callHere(Lane.MASTER, manager -> call.apply(manager.masters())));
    }
}
