package dev.heddle.agent.yarnrest;

import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.http.NamedUser;
import dev.heddle.api.AppId;
import dev.heddle.api.ProblemException;
import dev.heddle.client.NodeClient;
import dev.heddle.client.UnreachableException;

/**
 * Decides who may read logs on the agent's own port. Only the server knows the access lists and users' groups, so it is
 * asked each time.
 *
 * @param authenticated whether the agent has a token, in which case no caller's name is believed
 */
public record LogAccess(NodeClient server, boolean authenticated) {
    void check(HttpCall call, AppId app) {
        if (authenticated) {
            throw ProblemException.forbidden(
                    "with authentication on, only the server can check who may read logs; read them with heddle logs");
        }
        try {
            server.checkSeesInside(NamedUser.of(call).orElse(null), app);
        } catch (UnreachableException e) {
            throw ProblemException.unavailable(
                    "no server answers, and only a server can check who may read logs; try again");
        } catch (ProblemException e) {
            throw e.status() != 403
                    ? e
                    : ProblemException.forbidden("the logs of " + app + " are for its owner, its VIEW_APP list and"
                            + " admins; a caller gives its name as ?user.name=NAME");
        }
    }

    boolean allows(HttpCall call, AppId app) {
        try {
            check(call, app);
            return true;
        } catch (ProblemException refused) {
            return false;
        }
    }
}
