package dev.heddle.agent.yarnrest;

import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.NamedUsers;
import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.client.NodeClient;
import dev.heddle.client.UnreachableException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may read logs on the agent's own port. Only the server knows the access lists and users' groups, so it is
 * asked each time.
 *
 * @param authenticated whether the agent has a token or Kerberos, in which case no caller's name is believed
 * @param userOf the user that a Kerberos principal stands for
 */
public record LogAccess(
        NodeClient server, NodeId node, NamedUsers names, boolean authenticated, UnaryOperator<String> userOf) {
    void check(HttpCall call, AppId app) {
        check(call.principal().orElse(null), names.of(call).orElse(null), app);
    }

    /** The applications whose logs the caller may read. */
    Predicate<AppId> readableBy(HttpCall call) {
        String principal = call.principal().orElse(null);
        String user = names.of(call).orElse(null);
        Map<AppId, Boolean> known = new HashMap<>();
        return app -> known.computeIfAbsent(app, first -> allows(principal, user, app));
    }

    private void check(@Nullable String principal, @Nullable String user, AppId app) {
        if (authenticated && principal == null) {
            throw ProblemException.forbidden(
                    "with authentication on, only the server can check who may read logs; read them with heddle logs");
        }
        try {
            if (principal == null) {
                server.checkSeesInside(user, app);
            } else {
                server.checkSeesInside(node, principal, userOf.apply(principal), app);
            }
        } catch (UnreachableException e) {
            throw ProblemException.unavailable(
                    "no server answers, and only a server can check who may read logs; try again");
        } catch (ProblemException e) {
            throw e.status() != 403 || principal != null
                    ? e
                    : ProblemException.forbidden("the logs of " + app + " are for its owner, its VIEW_APP list and"
                            + " admins; a caller gives its name as ?user.name=NAME");
        }
    }

    private boolean allows(@Nullable String principal, @Nullable String user, AppId app) {
        try {
            check(principal, user, app);
            return true;
        } catch (ProblemException refused) {
            return false;
        }
    }
}
