package dev.heddle.server.limits;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.AuthConfiguration;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.RouteRules;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.engine.AppIdResolver;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/**
 * Writes to the audit log each call of a changing route that ends in a 4xx, whichever filter or route refused it. Only a
 * well-formed id is copied from the request, since an error's detail may quote the body, and so a secret.
 */
@Component
@Order(AuthConfiguration.AUTHENTICATION - 1)
record RefusedChanges(RefusalLog log, AppIdResolver appIds) implements Filter {
    /** Too short to match a token's secret, which people sometimes paste in place of its id. */
    private static final Pattern TOKEN_ID = Pattern.compile("[0-9a-f]{1,16}");

    @Override
    public void doFilter(ServletRequest any, ServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        HttpServletRequest request = (HttpServletRequest) any;
        chain.doFilter(request, response);
        RouteRules.Match rule = RouteRules.intended(request);
        String action = rule.action();
        if (action == null || isDryRun(action, request) || Spnego.wasChallenged(request)) {
            return;
        }
        Caller caller = CallerResolver.of(request);
        String address = request.getRemoteAddr();
        RequestCompletion.of(request, () -> {
            int status = ((HttpServletResponse) response).getStatus();
            // An owner's streams are not audited, and the command line asks for them until the task runs.
            if (action.equals(AuditEntry.ATTACH) ? status == 401 || status == 403 : status / 100 == 4) {
                log.refused(caller, address, action, target(action, rule), status);
            }
        });
    }

    private @Nullable String target(String action, RouteRules.Match rule) {
        if (rule.variables().isEmpty()) {
            return null;
        }
        String id = rule.variables().values().iterator().next();
        try {
            return switch (action.substring(0, action.indexOf('.'))) {
                case "app" -> appIds.parse(id).toString();
                case "container" ->
                    ContainerId.parse(rule.variable("containerId")).toString();
                case "schedule" -> ScheduleSpec.isName(id) ? id : null;
                case "node" -> NodeId.parse(id).toString();
                default -> TOKEN_ID.matcher(id).matches() ? id : null;
            };
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private static boolean isDryRun(String action, HttpServletRequest request) {
        return action.equals(AuditEntry.APPLY_QUEUES) && "dryRun=true".equals(request.getQueryString());
    }
}
