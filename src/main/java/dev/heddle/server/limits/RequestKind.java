package dev.heddle.server.limits;

import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of request that have separate limits, so that a user with many waits open can still send a kill. */
enum RequestKind {
    CALL("requests", "user-calls", 1),
    WAIT("waits", "user-waits", 1),

    /** Counts little against the rate limit, since showing a large job's output takes thousands of reads. */
    LOG_READ("log reads", "user-log-reads", 0.1),
    LOG_FOLLOW("followed logs", "user-log-follows", 1),
    /** Its body is streamed to the store, and so is bounded by neither the memory nor the time for bodies. */
    TRANSFER("uploads and downloads", "user-transfers", 0.1),

    /** Not rate-limited: a proxy's health checks come from the same address as any flood through that proxy. */
    PROBE("health checks", "user-calls", 0);

    private static final Pattern APP = Pattern.compile("/api/v1/apps/[^/]+");
    private static final Pattern LOG = Pattern.compile("/api/v1/containers/[^/]+/logs(/.*)?", Pattern.DOTALL);
    private static final Pattern FILE =
            Pattern.compile("/api/v1/(backup|files(/.*)?|containers/[^/]+/(outputs|checkpoint|inputs))");

    final String plural;
    final String setting;
    final double cost;

    RequestKind(String plural, String setting, double cost) {
        this.plural = plural;
        this.setting = setting;
        this.cost = cost;
    }

    /** Classifies by the decoded path, so that escaping a path cannot change how it is counted. */
    static RequestKind of(HttpServletRequest request) {
        String path = request.getServletPath();
        // The most frequent calls skip the regular expressions.
        if (path.startsWith("/api/v1/nodes/") || path.startsWith("/api/v1/attempts/")) {
            return CALL;
        }
        if (path.startsWith("/actuator/health")) {
            return PROBE;
        }
        if (FILE.matcher(path).matches()) {
            return TRANSFER;
        }
        if (LOG.matcher(path).matches()) {
            String follow = parameter(request, "follow");
            return follow == null || follow.equals("false") ? LOG_READ : LOG_FOLLOW;
        }
        return APP.matcher(path).matches() && parameter(request, "wait") != null ? WAIT : CALL;
    }

    private static @Nullable String parameter(HttpServletRequest request, String name) {
        // For a POST, Tomcat would read the body to look for the parameter.
        if (request.getQueryString() == null || request.getMethod().equals("POST")) {
            return null;
        }
        try {
            return request.getParameter(name);
        } catch (IllegalStateException malformed) {
            return null;
        }
    }
}
