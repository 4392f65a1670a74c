package dev.heddle.server.auth;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.HistoryReads;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.util.ConcurrentLruCache;

/** Checks that the caller may use the route, by its entry in {@link RouteRules}. */
final class Authorizer {
    /** A request attribute: true if the caller may see the private details of the application in the path. */
    static final String INSIDER = Authorizer.class.getName() + ".insider";

    private static final int MAX_OWNERS = 10_000;

    private final Function<String, AppId> appIds;
    private final BoundedWaits store = new BoundedWaits("the store");

    /** An application's owner never changes. */
    private final ConcurrentLruCache<AppId, String> owners;

    Authorizer(HistoryReads history, Function<String, AppId> appIds) {
        this.owners = new ConcurrentLruCache<>(
                MAX_OWNERS,
                app -> store.join(() ->
                        history.read(stored -> stored.requireApp(app).app().user())));
        this.appIds = appIds;
    }

    /** Throws unless the caller may use the route. */
    void check(Caller caller, HttpServletRequest request) {
        RouteRules.Match rule = RouteRules.of(request);
        AccessRule access = rule.access();
        if (access == AccessRule.NOBODY) {
            throw ProblemException.forbidden(
                    "no rule allows " + route(request) + "; /swagger-ui.html lists the routes that exist");
        }
        if (!access.admits(caller.role())) {
            throw refusal(caller, request, "has the role " + caller.role());
        }
        Map<String, String> path = rule.variables();
        if (access == AccessRule.THE_NODE && path.containsKey("nodeId")) {
            caller.checkSpeaksFor(parse(path, "nodeId", NodeId::parse));
        } else if (!caller.admin()
                && (access == AccessRule.APP_READERS || access == AccessRule.INSIDERS || access == AccessRule.OWNER)) {
            AppId app = path.containsKey("appId")
                    ? parse(path, "appId", appIds)
                    : parse(path, "containerId", ContainerId::parse).app();
            checkApp(caller, app, access, request);
        }
    }

    private void checkApp(Caller caller, AppId app, AccessRule access, HttpServletRequest request) {
        if (caller.role() == Role.MASTER && !caller.isMasterOf(app)) {
            throw refusal(caller, request, "is the master of another application");
        }
        boolean insider = caller.isMasterOf(app) || caller.seesInside(app, owners.get(app));
        if (!insider && access != AccessRule.APP_READERS) {
            throw refusal(caller, request, "is not its owner, " + owners.get(app));
        }
        request.setAttribute(INSIDER, insider);
    }

    private static <T> T parse(Map<String, String> path, String name, Function<String, T> parser) {
        try {
            return parser.apply(Objects.requireNonNull(path.get(name), "the rule's pattern names no application"));
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid(name + ": " + e.getMessage());
        }
    }

    private static ProblemException refusal(Caller caller, HttpServletRequest request, String why) {
        return ProblemException.forbidden(
                route(request) + " is for " + RouteRules.of(request).access().audience() + ", and " + caller.user()
                        + " " + why + "; ask someone who may, or send another token");
    }

    private static String route(HttpServletRequest request) {
        return request.getMethod() + " " + request.getRequestURI();
    }
}
