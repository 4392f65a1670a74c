package dev.heddle.server.auth;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.AppAccess;
import dev.heddle.manager.access.Caller;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.server.engine.AppIdResolver;
import dev.heddle.server.engine.HistoryReads;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.util.ConcurrentLruCache;

/** Checks that the caller may use the route, by its entry in {@link RouteRules}. */
@Component
public final class Authorizer {
    /** A request attribute: true if the caller may see the private details of the application in the path. */
    static final String INSIDER = Authorizer.class.getName() + ".insider";

    private static final int MAX_OWNERS = 10_000;
    private static final int MAX_VIEWER_LISTS = 256;
    private static final AccessList NO_VIEWERS = new AccessList(List.of());

    private final AppIdResolver appIds;
    private final BoundedWaits store = new BoundedWaits("the store");

    /** An application's owner never changes. */
    private final ConcurrentLruCache<AppId, String> owners;

    /** Nor does its list of viewers. */
    private final ConcurrentLruCache<AppId, AccessList> viewers;

    private final QueueAdmins queueAdmins;

    Authorizer(HistoryReads history, AppIdResolver appIds, QueueAdmins queueAdmins) {
        this.queueAdmins = queueAdmins;
        this.viewers = new ConcurrentLruCache<>(
                MAX_VIEWER_LISTS,
                app -> store.join(() ->
                        history.read(stored -> stored.requireApp(app).app().kind() == Application.Kind.JOB
                                ? NO_VIEWERS
                                : stored.submission(app)
                                        .map(given -> AppAccess.VIEW_APP.listIn(given.spec()))
                                        .orElse(NO_VIEWERS))));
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
        boolean insider = check(
                caller,
                access,
                () -> route(request),
                () -> rule.variables().containsKey("appId")
                        ? rule.variable("appId", appIds::parse)
                        : rule.variable("containerId", ContainerId::parse).app());
        if (access == AccessRule.THE_NODE && rule.variables().containsKey("nodeId")) {
            caller.checkSpeaksFor(rule.variable("nodeId", NodeId::parse));
        }
        request.setAttribute(INSIDER, insider);
    }

    /**
     * Throws unless the caller may make a call under this rule, by whatever protocol. Returns whether the rule is about
     * an application, and the caller may see its private details.
     *
     * @param call names the call in a refusal
     */
    public boolean check(Caller caller, AccessRule access, Supplier<String> call, Supplier<AppId> subject) {
        if (!access.admits(caller.role())) {
            throw refusal(caller, call, access, "has the role " + caller.role());
        }
        boolean aboutReports = access == AccessRule.APP_READERS || access == AccessRule.DIAGNOSERS;
        if (!aboutReports && access != AccessRule.INSIDERS && access != AccessRule.OWNER) {
            return false;
        }
        if (caller.admin()) {
            return true;
        }
        AppId app = subject.get();
        if (caller.role() == Role.MASTER && !caller.isMasterOf(app)) {
            throw refusal(caller, call, access, "is the master of another application");
        }
        boolean insider = caller.isMasterOf(app)
                || caller.seesInside(app, owners.get(app))
                || (access != AccessRule.OWNER
                        && caller.role() == Role.USER
                        && viewers.get(app).names(caller.user(), caller.groups()))
                || (aboutReports && queueAdmins.include(caller, app));
        if (!insider && access != AccessRule.APP_READERS) {
            throw refusal(caller, call, access, "is not its owner, " + owners.get(app));
        }
        return insider;
    }

    /** Whether {@link AccessRule#OWNER} would admit the caller. */
    public boolean admitsAsOwner(Caller caller, AppId app) {
        return caller.admin() || (caller.role() == Role.USER && caller.user().equals(owners.get(app)));
    }

    /** For one list: the applications whose diagnostics the caller sees as a viewer, or as an admin of their queue. */
    Predicate<Application> sharedWith(Caller caller) {
        Map<String, Boolean> administered = new HashMap<>();
        return app -> caller.role() == Role.USER
                && app.kind() != Application.Kind.JOB
                && (administered.computeIfAbsent(app.queue(), queue -> queueAdmins.include(caller, queue))
                        || listsAsViewer(app.id(), caller));
    }

    /** An application that has just been purged, or whose spec is unreadable, must not fail a whole list. */
    private boolean listsAsViewer(AppId app, Caller caller) {
        try {
            return viewers.get(app).names(caller.user(), caller.groups());
        } catch (ProblemException e) {
            if (e.status() == HttpStatus.SERVICE_UNAVAILABLE.value()) {
                throw e;
            }
            return false;
        }
    }

    private static ProblemException refusal(Caller caller, Supplier<String> call, AccessRule access, String why) {
        return ProblemException.forbidden(call.get() + " is for " + access.audience() + ", and " + caller.user() + " "
                + why + "; ask someone who may, or send another token");
    }

    private static String route(HttpServletRequest request) {
        return request.getMethod() + " " + request.getRequestURI();
    }
}
