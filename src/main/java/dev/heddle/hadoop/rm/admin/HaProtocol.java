package dev.heddle.hadoop.rm.admin;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.records.ProtocolProxy;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.failover.Leadership;
import dev.heddle.server.rpc.HttpTwin;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.ha.HAServiceStatus;
import org.apache.hadoop.ha.HealthCheckFailedException;
import org.apache.hadoop.ha.ServiceFailedException;
import org.apache.hadoop.ha.proto.HAServiceProtocolProtos.HAServiceProtocolService;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolPB;
import org.apache.hadoop.ha.protocolPB.HAServiceProtocolServerSideTranslatorPB;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.AccessControlException;

/**
 * Tells whether this server leads. The servers always elect their leader, so transitions are treated as YARN treats them
 * under automatic failover. State and health are open to all, as they are over HTTP.
 */
public final class HaProtocol {
    private static final HttpTwin TO_ACTIVE = new HttpTwin("transitionToActive", AccessRule.ADMINS, null);
    private static final HttpTwin TO_STANDBY =
            new HttpTwin("transitionToStandby", AccessRule.ADMINS, AuditEntry.STEP_DOWN);
    private static final long MAX_STALL_MS = 10_000;

    private final AdminCalls calls;
    private final Leadership leadership;
    private final ManagerEngine engine;

    private HaProtocol(AdminCalls calls) {
        this.calls = calls;
        this.leadership = calls.server().leadership();
        this.engine = calls.server().engine();
    }

    /** Adds it to the admin port's server. */
    public static void addTo(RPC.Server server, Configuration conf, AdminCalls calls) {
        HAServiceProtocol protocol =
                new ProtocolProxy(new HaProtocol(calls), HaProtocol::refusal).as(HAServiceProtocol.class);
        RPC.setProtocolEngine(conf, HAServiceProtocolPB.class, ProtobufRpcEngine2.class);
        server.addProtocol(
                RPC.RpcKind.RPC_PROTOCOL_BUFFER,
                HAServiceProtocol.class,
                HAServiceProtocolService.newReflectiveBlockingService(
                        new HAServiceProtocolServerSideTranslatorPB(protocol)));
    }

    public HAServiceStatus getServiceStatus() {
        return new HAServiceStatus(leadership.leads() ? HAServiceState.ACTIVE : HAServiceState.STANDBY)
                .setReadyToBecomeActive();
    }

    public void monitorHealth() throws HealthCheckFailedException {
        if (leadership.leads() && !engine.serving()) {
            throw new HealthCheckFailedException("the server is recovering its state");
        }
        if (engine.stalledMs() > MAX_STALL_MS) {
            throw new HealthCheckFailedException("the server's dispatcher is stuck");
        }
    }

    /** A standby claims the lease as soon as it is free, so this only waits for that. */
    public void transitionToActive(StateChangeRequestInfo request) {
        calls.onAnyServer(TO_ACTIVE, caller -> {
            if (!leadership.leads()) {
                requireForced(request);
                String leader = leadership.otherLeader();
                throw leader == null
                        ? ProblemException.unavailable("this server has not won the lease")
                        : ProblemException.conflict(leader + " leads; make that one a standby, and another takes over");
            }
            return CompletableFuture.completedFuture(true);
        });
    }

    public void transitionToStandby(StateChangeRequestInfo request) {
        calls.onAnyServer(TO_STANDBY, caller -> {
            requireForced(request);
            if (leadership.ownUrl() == null) {
                throw ProblemException.conflict("this is the only server of its cluster");
            }
            return leadership.leads()
                    ? engine.call(
                            Lane.USER,
                            manager -> manager.audit()
                                    .done(caller, AuditEntry.STEP_DOWN, String.valueOf(leadership.ownUrl())))
                    : CompletableFuture.completedFuture(true);
        });
        leadership.stepDown();
    }

    private static void requireForced(StateChangeRequestInfo request) {
        if (request.getSource() != RequestSource.REQUEST_BY_USER_FORCED) {
            throw ProblemException.forbidden(
                    "the servers elect their leader themselves, so a manual transition needs --forcemanual");
        }
    }

    private static Exception refusal(ProblemException refusal) {
        return refusal.status() == 401 || refusal.status() == 403
                ? new AccessControlException(refusal.problem().detail())
                : new ServiceFailedException(refusal.problem().detail());
    }
}
