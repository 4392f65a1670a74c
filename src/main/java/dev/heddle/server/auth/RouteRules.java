package dev.heddle.server.auth;

import static dev.heddle.server.auth.AccessRule.ADMINS;
import static dev.heddle.server.auth.AccessRule.ANY_TOKEN;
import static dev.heddle.server.auth.AccessRule.APP_READERS;
import static dev.heddle.server.auth.AccessRule.CLUSTER_READERS;
import static dev.heddle.server.auth.AccessRule.DIAGNOSERS;
import static dev.heddle.server.auth.AccessRule.INSIDERS;
import static dev.heddle.server.auth.AccessRule.METRICS;
import static dev.heddle.server.auth.AccessRule.NOBODY;
import static dev.heddle.server.auth.AccessRule.OPEN;
import static dev.heddle.server.auth.AccessRule.OWNER;
import static dev.heddle.server.auth.AccessRule.READERS;
import static dev.heddle.server.auth.AccessRule.THE_ATTEMPT;
import static dev.heddle.server.auth.AccessRule.THE_NODE;
import static dev.heddle.server.auth.AccessRule.UPLOADERS;
import static dev.heddle.server.auth.AccessRule.USERS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.ProblemException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Who may call what, and under which action the audit log names a refused change. The first rule that fits counts; what
 * none fits is refused.
 */
public final class RouteRules {
    public static final String REGISTER_NODE = "POST /api/v1/nodes/register";
    public static final String HEARTBEAT = "POST /api/v1/nodes/{nodeId}/heartbeat";
    static final String READ_LOG = "GET /api/v1/containers/{containerId}/logs/{name}";
    public static final String ALLOCATE = "POST /api/v1/attempts/{attemptId}/allocate";

    private static final List<Rule> RULES = List.of(
            // The most frequent calls come first.
            rule(HEARTBEAT, THE_NODE),
            rule(ALLOCATE, THE_ATTEMPT),
            rule("POST /api/v1/attempts/{attemptId}/register", THE_ATTEMPT),
            rule("POST /api/v1/attempts/{attemptId}/finish", THE_ATTEMPT),
            rule("POST /api/v1/attempts/{attemptId}/nodes/{nodeId}/uploads/{sha256}", THE_ATTEMPT),
            rule("POST /api/v1/nodes/login", OPEN),
            rule(REGISTER_NODE, THE_NODE),
            rule("GET /api/v1/nodes/{nodeId}/viewers/{appId}", THE_NODE),
            rule("POST /api/v1/nodes/{nodeId}/unregister", THE_NODE),
            rule("POST /api/v1/nodes/{nodeId}/logs", THE_NODE),
            rule("POST /api/v1/nodes/{nodeId}/logs/parts", THE_NODE),
            rule("PUT /api/v1/containers/{containerId}/outputs", THE_NODE),
            rule("PUT /api/v1/containers/{containerId}/checkpoint", THE_NODE),
            rule("GET /api/v1/containers/{containerId}/inputs", THE_NODE),
            // Applications.
            rule("POST /api/v1/apps", USERS, AuditEntry.SUBMIT),
            rule("POST /api/v1/apps/ids", USERS),
            rule("POST /api/v1/apps/{appId}/kill", USERS, AuditEntry.KILL),
            rule("POST /api/v1/apps/{appId}/tasks/kill", USERS, AuditEntry.KILL_TASKS),
            rule("PATCH /api/v1/apps/{appId}", USERS, AuditEntry.CHANGE_APP),
            rule("POST /api/v1/apps/{appId}/rerun", OWNER, AuditEntry.RERUN),
            rule("GET /api/v1/apps/{appId}/spec", OWNER),
            rule("GET /api/v1/apps", READERS),
            rule("GET /api/v1/apps/{appId}", APP_READERS),
            rule("GET /api/v1/apps/{appId}/attempts", APP_READERS),
            rule("GET /api/v1/apps/{appId}/groups", APP_READERS),
            rule("GET /api/v1/apps/{appId}/tasks", APP_READERS),
            rule("GET /api/v1/apps/{appId}/containers", APP_READERS),
            rule("GET /api/v1/containers/{containerId}", APP_READERS),
            rule("GET /api/v1/apps/{appId}/why", DIAGNOSERS),
            rule("GET /api/v1/apps/{appId}/events", INSIDERS),
            rule("GET /api/v1/apps/{appId}/client-key", INSIDERS),
            rule("POST /api/v1/apps/{appId}/ui-link", INSIDERS),
            // Schedules. The manager keeps each user to their own.
            rule("GET /api/v1/schedules", USERS),
            rule("POST /api/v1/schedules", USERS, AuditEntry.CREATE_SCHEDULE),
            rule("POST /api/v1/schedules/{name}/pause", USERS, AuditEntry.PAUSE_SCHEDULE),
            rule("POST /api/v1/schedules/{name}/resume", USERS, AuditEntry.RESUME_SCHEDULE),
            rule("DELETE /api/v1/schedules/{name}", USERS, AuditEntry.DELETE_SCHEDULE),
            // Logs and files.
            rule("GET /api/v1/containers/{containerId}/logs", INSIDERS),
            rule(READ_LOG, INSIDERS),
            rule("PUT /api/v1/apps/{appId}/log-readers/{reader}", OWNER),
            rule("DELETE /api/v1/apps/{appId}/log-readers/{reader}", OWNER),
            rule("GET /api/v1/apps/{appId}/outputs", INSIDERS),
            rule("GET /api/v1/apps/{appId}/outputs/expired", INSIDERS),
            rule("GET /api/v1/containers/{containerId}/outputs", INSIDERS),
            rule("POST /api/v1/files", USERS),
            rule("GET /api/v1/files/limits", ANY_TOKEN),
            rule("GET /api/v1/files/{sha256}", UPLOADERS),
            // Streams.
            rule("POST /api/v1/containers/{containerId}/exec", OWNER, AuditEntry.EXEC),
            rule("POST /api/v1/containers/{containerId}/stdin", OWNER, AuditEntry.ATTACH),
            rule("POST /api/v1/containers/{containerId}/terminal", OWNER, AuditEntry.ATTACH),
            rule("POST /api/v1/containers/{containerId}/ports/{port}", OWNER, AuditEntry.ATTACH),
            rule("GET /api/v1/containers/{containerId}/streams/{streamId}", OWNER),
            rule("GET /api/v1/nodes/{nodeId}/streams/{streamId}", THE_NODE),
            // The cluster.
            rule("GET /api/v1/whoami", ANY_TOKEN),
            rule("GET /api/v1/sign-in", OPEN),
            rule("POST /api/v1/sign-in/begin", OPEN),
            rule("POST /api/v1/sign-in/redeem", OPEN),
            rule("GET /api/v1/cluster", CLUSTER_READERS),
            rule("GET /api/v1/cluster/history", CLUSTER_READERS),
            rule("GET /api/v1/cluster/racks", CLUSTER_READERS),
            rule("GET /api/v1/cluster/waiting", READERS),
            rule("GET /api/v1/nodes/{nodeId}/containers", READERS),
            rule("GET /api/v1/nodes", CLUSTER_READERS),
            rule("GET /api/v1/nodes/{nodeId}", CLUSTER_READERS),
            rule("GET /api/v1/queues", CLUSTER_READERS),
            rule("GET /api/v1/queues/users", READERS),
            rule("GET /api/v1/queues/activity", CLUSTER_READERS),
            rule("GET /api/v1/usage", READERS),
            // Administration.
            rule("GET /api/v1/queues/config", ADMINS),
            rule("PUT /api/v1/queues/config", ADMINS, AuditEntry.APPLY_QUEUES),
            rule("POST /api/v1/nodes/{nodeId}/drain", ADMINS, AuditEntry.DRAIN),
            rule("POST /api/v1/nodes/{nodeId}/resume", ADMINS, AuditEntry.RESUME),
            rule("PATCH /api/v1/nodes/{nodeId}", ADMINS, AuditEntry.CHANGE_NODE),
            rule("GET /api/v1/hosts", ADMINS),
            rule("PUT /api/v1/hosts", ADMINS, AuditEntry.SET_HOSTS),
            rule("GET /api/v1/tokens", ADMINS),
            rule("POST /api/v1/tokens", ADMINS, AuditEntry.CREATE_TOKEN),
            rule("POST /api/v1/tokens/hadoop", USERS, AuditEntry.CREATE_DELEGATION),
            rule("POST /api/v1/tokens/{tokenId}/revoke", ADMINS, AuditEntry.REVOKE_TOKEN),
            rule("GET /api/v1/backup", ADMINS),
            rule("GET /api/v1/audit", ADMINS),
            rule("GET /api/v1/keys", ADMINS),
            rule("POST /api/v1/keys/roll", ADMINS, AuditEntry.ROLL_KEY),
            // YARN's REST API.
            rule("GET /cluster/**", OPEN),
            rule("GET /proxy/{appId}/**", INSIDERS),
            rule("GET /isActive", OPEN),
            rule("GET /jmx", CLUSTER_READERS),
            rule("GET /conf", READERS),
            rule("GET /ws/v1/cluster", OPEN),
            rule("GET /ws/v1/cluster/info", OPEN),
            rule("GET /ws/v1/cluster/userinfo", ANY_TOKEN),
            rule("GET /ws/v1/cluster/metrics", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/scheduler", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/nodes", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/nodes/{nodeId}", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/nodes/{nodeId}/get-labels", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/get-node-labels", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/get-rm-node-labels", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/get-node-to-labels", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/label-mappings", CLUSTER_READERS),
            rule("GET /ws/v1/cluster/apps", READERS),
            rule("GET /ws/v1/cluster/appstatistics", READERS),
            rule("GET /ws/v1/cluster/apps/{appId}/**", APP_READERS),
            rule("POST /ws/v1/cluster/apps", USERS, AuditEntry.SUBMIT),
            rule("POST /ws/v1/cluster/apps/new-application", USERS),
            rule("PUT /ws/v1/cluster/apps/{appId}/state", USERS, AuditEntry.KILL),
            rule("PUT /ws/v1/cluster/apps/{appId}/queue", USERS, AuditEntry.CHANGE_APP),
            rule("PUT /ws/v1/cluster/apps/{appId}/priority", USERS, AuditEntry.CHANGE_APP),
            rule("PUT /ws/v1/cluster/apps/{appId}/timeout", USERS, AuditEntry.CHANGE_APP),
            rule("POST /ws/v1/cluster/delegation-token", USERS, AuditEntry.CREATE_DELEGATION),
            rule("POST /ws/v1/cluster/delegation-token/expiration", USERS),
            rule("DELETE /ws/v1/cluster/delegation-token", USERS, AuditEntry.CANCEL_DELEGATION),
            rule("POST /ws/v1/cluster/add-node-labels", ADMINS, AuditEntry.ADD_LABELS),
            rule("POST /ws/v1/cluster/remove-node-labels", ADMINS, AuditEntry.REMOVE_LABELS),
            rule("POST /ws/v1/cluster/replace-node-to-labels", ADMINS, AuditEntry.CHANGE_NODE),
            rule("POST /ws/v1/cluster/nodes/{nodeId}/replace-labels", ADMINS, AuditEntry.CHANGE_NODE),
            rule("GET /ws/v1/cluster/scheduler-conf", ADMINS),
            rule("PUT /ws/v1/cluster/scheduler-conf", ADMINS),
            // Beside the API.
            rule("GET /", OPEN),
            rule("GET /console/**", OPEN),
            rule("GET /actuator/prometheus", METRICS),
            rule("GET /actuator", OPEN),
            rule("GET /actuator/health/**", OPEN),
            // Whatever else an operator exposes.
            rule("GET /actuator/**", ADMINS),
            rule("POST /actuator/**", ADMINS),
            rule("DELETE /actuator/**", ADMINS),
            rule("GET /v3/api-docs/**", OPEN),
            rule("GET /v3/api-docs.yaml", OPEN),
            rule("GET /swagger-ui.html", OPEN),
            rule("GET /swagger-ui/**", OPEN));

    private static final String ATTRIBUTE = Match.class.getName();

    public record Rule(
            String route,
            String method,
            PathPattern path,
            AccessRule access,
            @Nullable String action) {}

    /**
     * @param route the rule's method and pattern; empty if no rule fits
     * @param action null if a refusal is not logged
     * @param variables the parts of the path that the pattern names
     */
    public record Match(
            String route, AccessRule access, @Nullable String action, Map<String, String> variables) {
        public String variable(String name) {
            return Objects.requireNonNull(variables.get(name), name);
        }

        /** Throws a 400 that names the variable if the parser refuses it. */
        public <T> T variable(String name, Function<String, T> parser) {
            try {
                return parser.apply(variable(name));
            } catch (IllegalArgumentException malformed) {
                throw ProblemException.invalid(name + ": " + malformed.getMessage());
            }
        }
    }

    private RouteRules() {}

    /** Reads the path as Spring MVC does, so that the two cannot take it for different routes. */
    public static Match of(HttpServletRequest request) {
        if (request.getAttribute(ATTRIBUTE) instanceof Match known) {
            return known;
        }
        Match match = find(
                request.getMethod(),
                RequestPath.parse(request.getRequestURI(), request.getContextPath())
                        .pathWithinApplication());
        request.setAttribute(ATTRIBUTE, match);
        return match;
    }

    /**
     * The rule that the caller meant, whose path may have parts such as {@code //} or {@code /../}. It names a refused
     * change in the audit log, and must never decide who may call.
     */
    public static Match intended(HttpServletRequest request) {
        Match exact = of(request);
        String normalized = request.getServletPath();
        return exact.action() != null || normalized.equals(request.getRequestURI())
                ? exact
                : find(request.getMethod(), PathContainer.parsePath(UriUtils.encodePath(normalized, UTF_8)));
    }

    public static AccessRule of(String method, String path) {
        return find(method, PathContainer.parsePath(path)).access();
    }

    /** The rule of a route, given by its method and pattern as in the table. */
    public static Rule ofRoute(String route) {
        return RULES.stream()
                .filter(rule -> rule.route().equals(route))
                .findFirst()
                .orElseThrow();
    }

    private static Match find(String method, PathContainer path) {
        String ruled = method.equals("HEAD") ? "GET" : method;
        for (Rule rule : RULES) {
            PathPattern.PathMatchInfo fit =
                    rule.method().equals(ruled) ? rule.path().matchAndExtract(path) : null;
            if (fit != null) {
                return new Match(rule.route(), rule.access(), rule.action(), fit.getUriVariables());
            }
        }
        return new Match("", NOBODY, null, Map.of());
    }

    private static Rule rule(String route, AccessRule access) {
        return rule(route, access, null);
    }

    private static Rule rule(String route, AccessRule access, @Nullable String action) {
        String[] words = route.split(" ");
        return new Rule(route, words[0], PathPatternParser.defaultInstance.parse(words[1]), access, action);
    }
}
