package dev.heddle.server.limits;

import dev.heddle.api.AppId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.Spnego;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the audit log each attempted change that ends in a 4xx, whichever filter or route refused it. Only a
 * well-formed id is copied from the request, since an error's detail may quote the body, and so a secret.
 */
@SuppressWarnings("serial") // A filter is never serialized.
final class RefusedChanges extends HttpFilter {
    private static final List<Change> CHANGES = List.of(
            change("POST /apps", AuditEntry.SUBMIT),
            change("POST /apps/([^/]+)/rerun", AuditEntry.RERUN),
            change("POST /apps/([^/]+)/kill", AuditEntry.KILL),
            change("POST /apps/([^/]+)/tasks/kill", AuditEntry.KILL_TASKS),
            change("PATCH /apps/([^/]+)", AuditEntry.CHANGE_APP),
            change("POST /containers/([^/]+)/exec", AuditEntry.EXEC),
            change("POST /schedules", AuditEntry.CREATE_SCHEDULE),
            change("POST /schedules/([^/]+)/pause", AuditEntry.PAUSE_SCHEDULE),
            change("POST /schedules/([^/]+)/resume", AuditEntry.RESUME_SCHEDULE),
            change("DELETE /schedules/([^/]+)", AuditEntry.DELETE_SCHEDULE),
            change("PUT /queues/config", AuditEntry.APPLY_QUEUES),
            change("PUT /hosts", AuditEntry.SET_HOSTS),
            change("POST /nodes/([^/]+)/drain", AuditEntry.DRAIN),
            change("POST /nodes/([^/]+)/resume", AuditEntry.RESUME),
            change("PATCH /nodes/([^/]+)", AuditEntry.CHANGE_NODE),
            change("POST /tokens", AuditEntry.CREATE_TOKEN),
            change("POST /tokens/([^/]+)/revoke", AuditEntry.REVOKE_TOKEN),
            change("POST /tokens/hadoop", AuditEntry.CREATE_DELEGATION),
            change("POST /keys/roll", AuditEntry.ROLL_KEY),
            yarnChange("POST /apps", AuditEntry.SUBMIT),
            yarnChange("PUT /apps/([^/]+)/state", AuditEntry.KILL),
            yarnChange("PUT /apps/([^/]+)/(?:queue|priority|timeout)", AuditEntry.CHANGE_APP),
            yarnChange("POST /nodes/([^/]+)/replace-labels", AuditEntry.CHANGE_NODE),
            yarnChange("POST /replace-node-to-labels", AuditEntry.CHANGE_NODE),
            yarnChange("POST /delegation-token", AuditEntry.CREATE_DELEGATION),
            yarnChange("DELETE /delegation-token", AuditEntry.CANCEL_DELEGATION),
            yarnChange("POST /add-node-labels", AuditEntry.ADD_LABELS),
            yarnChange("POST /remove-node-labels", AuditEntry.REMOVE_LABELS));

    /** Too short to match a token's secret, which people sometimes paste in place of its id. */
    private static final Pattern TOKEN_ID = Pattern.compile("[0-9a-f]{1,16}");

    private record Change(Pattern route, String action) {}

    private final RefusalLog log;
    private final Function<String, AppId> appIds;

    RefusedChanges(RefusalLog log, Function<String, AppId> appIds) {
        this.log = log;
        this.appIds = appIds;
    }

    private static boolean isNoChange(HttpServletRequest request) {
        String path = request.getServletPath();
        return request.getMethod().equals("GET")
                || path.endsWith("/heartbeat")
                || path.startsWith("/api/v1/attempts/")
                || isDryRun(request);
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        chain.doFilter(request, response);
        if (isNoChange(request) || Spnego.wasChallenged(request)) {
            return;
        }
        String route = request.getMethod() + " " + request.getServletPath();
        for (Change change : CHANGES) {
            Matcher match = change.route().matcher(route);
            if (match.matches()) {
                watch(request, response, change.action(), match.groupCount() == 0 ? null : match.group(1));
                return;
            }
        }
    }

    private void watch(HttpServletRequest request, HttpServletResponse response, String action, @Nullable String id) {
        Caller caller = CallerResolver.of(request);
        String address = request.getRemoteAddr();
        RequestCompletion.of(request, () -> {
            int status = response.getStatus();
            if (status / 100 == 4) {
                log.refused(caller, address, action, id == null ? null : target(action, id), status);
            }
        });
    }

    private @Nullable String target(String action, String id) {
        try {
            if (action.startsWith("app.")) {
                return appIds.apply(id).toString();
            }
            if (action.startsWith("container.")) {
                return ContainerId.parse(id).toString();
            }
            if (action.startsWith("schedule.")) {
                return ScheduleSpec.isName(id) ? id : null;
            }
            if (action.startsWith("node.")) {
                return NodeId.parse(id).toString();
            }
            return TOKEN_ID.matcher(id).matches() ? id : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private static boolean isDryRun(HttpServletRequest request) {
        return request.getServletPath().equals("/api/v1/queues/config")
                && "dryRun=true".equals(request.getQueryString());
    }

    private static Change yarnChange(String route, String action) {
        return new Change(Pattern.compile(route.replace(" ", " /ws/v1/cluster")), action);
    }

    private static Change change(String route, String action) {
        return new Change(Pattern.compile(route.replace(" ", " /api/v1")), action);
    }
}
