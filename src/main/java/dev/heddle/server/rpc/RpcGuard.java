package dev.heddle.server.rpc;

import dev.heddle.api.AppId;
import dev.heddle.api.Identity;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.peer.Peer;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.Authorizer;
import dev.heddle.server.auth.BoundedWaits;
import dev.heddle.server.auth.DiagnosticsRedaction;
import dev.heddle.server.auth.LocalPeers;
import dev.heddle.server.auth.SiteUsers;
import dev.heddle.server.limits.CallLimits;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Does for a call over RPC what the servlet filters do for a request, with the same parts and in the same order. */
public final class RpcGuard {
    private final boolean authentication;
    private final @Nullable LocalPeers peers;
    private final Authorizer authorizer;
    private final DiagnosticsRedaction redaction;
    private final CallLimits limits;
    private final SiteUsers users;

    /** The handler threads bound the callers that wait, so only their time is bounded here. */
    private final BoundedWaits waits = new BoundedWaits("the server", Integer.MAX_VALUE);

    /** There are no {@code accounts} with {@code --auth} or {@code --insecure}. */
    RpcGuard(
            AuthSettings auth,
            Optional<TrustedAccounts> accounts,
            Authorizer authorizer,
            CallLimits limits,
            SiteUsers users) {
        this.users = users;
        this.authentication = auth.enabled();
        this.peers = accounts.map(LocalPeers::new).orElse(null);
        this.authorizer = authorizer;
        this.redaction = new DiagnosticsRedaction(authorizer);
        this.limits = limits;
    }

    /** Throws unless callers from other machines are either authenticated or knowingly trusted. */
    public void checkMayListen(String setting, InetSocketAddress address) {
        if (peers != null && !address.getAddress().isLoopbackAddress()) {
            throw new IllegalArgumentException(
                    setting + " is " + address.getHostString() + ":" + address.getPort()
                            + ", where Hadoop's simple authentication would let anyone who can reach it run commands; accept that with --insecure, or use a loopback address");
        }
    }

    /** Whether callers over HTTP must prove who they are. */
    public boolean hasAuthentication() {
        return authentication;
    }

    /** Whether callers over RPC must. */
    public boolean needsProof() {
        return authentication || users.proven().isKerberized();
    }

    /** The caller who gave this name without proof. It is believed exactly when a name in an HTTP header would be. */
    public Caller named(String user, Supplier<List<String>> groups, SocketChannel connection) {
        if (authentication) {
            throw ProblemException.unauthenticated(
                    "this server runs with --auth, so it refuses Hadoop's simple authentication; get a token for Hadoop with `heddle token hadoop FILE`, or use heddle-hadoop.jar");
        }
        if (peers != null) {
            Peer peer = peers.of(connection);
            if (!peer.admitted()) {
                throw ProblemException.forbidden(peer.refusal("server"));
            }
        }
        return users.caller(
                ProblemException.checked(() -> Identity.checkUser("the user", user)),
                groups.get().stream().filter(Identity::isName).toList());
    }

    /**
     * Authenticates, limits and authorizes a call, waits for its reply, and hides in that what the caller may not see.
     *
     * @param app the application that the call is about, if any
     */
    @SuppressWarnings("unchecked") // Redaction keeps a reply's type.
    public <T> T call(RpcCaller from, HttpTwin twin, @Nullable AppId app, Function<Caller, CompletableFuture<T>> call) {
        Caller known = null;
        try {
            Caller caller = authenticate(from);
            known = caller;
            Supplier<T> admitted = () -> {
                boolean insider =
                        authorizer.check(caller, twin.access(), twin::route, () -> Objects.requireNonNull(app));
                return (T) redaction.forCaller(waits.join(() -> call.apply(caller)), caller, insider);
            };
            return BusyRetries.run(from::age, () -> limits.within(caller, from.address(), from.owner(), admitted));
        } catch (ProblemException refusal) {
            if (twin.action() != null) {
                limits.refused(known, from.address(), twin.action(), app == null ? null : app.toString(), refusal);
            }
            throw refusal;
        }
    }

    /** Counts a large body against its sender's memory. One who may not call has only the share of strangers. */
    public CallLimits.Body hold(Supplier<Caller> sender, String address, int bytes) {
        Caller caller;
        try {
            caller = sender.get();
        } catch (ProblemException refused) {
            caller = null;
        }
        return limits.hold(caller, address, bytes);
    }

    private Caller authenticate(RpcCaller from) {
        try {
            return from.authenticate();
        } catch (ProblemException refusal) {
            if (refusal.status() < 500) {
                limits.countAnonymous(from.address());
            }
            throw refusal;
        }
    }
}
