package dev.heddle.hadoop.rm.admin;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Makes calls as the caller that the thread is serving, who must also be in the site's {@code yarn.admin.acl}. */
public record AdminCalls(RpcBackend server, RpcCaller from, SiteAccess access) {

    /** A standby's refusal makes Hadoop's client try the next {@code rm-id}. */
    <T> T call(HttpTwin twin, Function<Caller, CompletableFuture<T>> call) {
        if (!server.leadership().leads()) {
            throw new ProblemException(503, Problem.STANDBY, "this server is a standby");
        }
        return onAnyServer(twin, call);
    }

    <T> T onManager(HttpTwin twin, BiFunction<ResourceManager, Caller, CompletableFuture<T>> call) {
        return call(twin, caller -> server.engine().call(Lane.USER, manager -> call.apply(manager, caller)));
    }

    /** A standby reads the list of administrators again, since refreshes go only to the leader. */
    <T> T onAnyServer(HttpTwin twin, Function<Caller, CompletableFuture<T>> call) {
        if (!server.leadership().leads()) {
            access.refreshAdmins();
        }
        return server.guard().call(from, twin, null, caller -> {
            if (!access.isAdmin(caller)) {
                throw ProblemException.forbidden(caller.user() + " is not in yarn.admin.acl");
            }
            return call.apply(caller);
        });
    }

    /** Makes a change that the manager does not know of, and returns when its entry in the audit log is stored. */
    void audited(String action, String detail, Runnable change) {
        call(new HttpTwin(detail, AccessRule.ADMINS, action), caller -> {
            change.run();
            return server.engine().call(Lane.USER, manager -> manager.audit().done(caller, action, detail));
        });
    }
}
