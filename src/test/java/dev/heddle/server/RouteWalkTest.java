package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Headers;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.TokenRequest;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.auth.RouteRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/**
 * Calls every route that the server has, for what belongs to alice and her node. What each stranger may reach is listed
 * here once more, so a new route that is wider than "owner and admins" has to be admitted in two places.
 */
@ExtendWith(AuthServer.Shared.class)
class RouteWalkTest {
    private static final String OPEN =
            "GET /(|actuator(/health.*)?|v3/api-docs.*|swagger-ui.*|cluster.*|isActive|ws/v1/cluster(/info)?)"
                    + "|POST /api/v1/nodes/login|(GET|POST) /api/v1/sign-in.*";
    private static final String ANY_TOKEN = "GET /(api/v1/(whoami|files/limits)|ws/v1/cluster/userinfo)";
    private static final String CLUSTER =
            "GET /api/v1/(cluster(/history|/racks)?|nodes|nodes/\\{nodeId}|queues(/activity)?)|GET /jmx"
                    + "|GET /ws/v1/cluster/(metrics|scheduler|nodes.*|get-.*labels|label-mappings)";
    private static final String APPS =
            "GET /api/v1/(apps|apps/\\{appId}(/attempts|/groups|/tasks|/containers)?|containers/\\{containerId})"
                    + "|GET /api/v1/(usage|queues/users|cluster/waiting|nodes/\\{nodeId}/containers)"
                    + "|GET /conf|GET /ws/v1/cluster/(appstatistics|apps.*)";
    private static final String UPLOAD = "GET /api/v1/files/\\{sha256}";

    private static AuthServer server;
    private static Map<String, String> variables;
    private static List<String> routes;

    @BeforeAll
    static void giveAliceOneOfEverything(AuthServer shared) {
        server = shared;
        String alice = server.user("alice");
        ContainerId container = server.runOn("walked", alice).id();
        variables = Map.of(
                "appId", container.app().toString(),
                "attemptId", container.app().attempt(1).toString(),
                "containerId", container.toString(),
                "nodeId", "walked:1",
                "sha256", server.upload(alice, "hers"));
        routes = server.server.context().getBeansOfType(RequestMappingInfoHandlerMapping.class).values().stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .flatMap(RouteWalkTest::routesOf)
                .distinct()
                .sorted()
                .toList();
    }

    @Test
    void everyRouteHasARule() {
        assertThat(routes).contains("POST /api/v1/apps", "GET /actuator/prometheus");
        assertThat(routes)
                .filteredOn(route -> RouteRules.of(method(route), path(route)) == AccessRule.NOBODY)
                .as("the routes that need a line in RouteRules")
                .isEmpty();
    }

    @Test
    void whatHasNoRuleIsRefusedEvenToAdmins() {
        assertThat(server.get(server.admin, "/new").problem(403)).contains("no rule allows GET /new");
        assertThat(server.get(server.admin, "/actuator/health/..;/prometheus").problem(400))
                .contains("ambiguous");
    }

    @Test
    void withoutATokenANameInAHeaderOpensNothing() {
        walk(401, List.of(OPEN), Headers.USER, "alice");
    }

    @Test
    void anExpiredTokenOpensNothing() {
        String expired = server.token(TokenRequest.forUser(Role.ADMIN, "ada").lasting(Duration.ofMillis(1)));
        Awaitility.await().until(() -> server.get(expired, "whoami").status() == 401);

        walkAs(expired, 401);
    }

    @Test
    void anotherUserSeesTheClusterAndSubmits() {
        String mallory = server.user("mallory");

        walkAs(
                mallory,
                403,
                ANY_TOKEN,
                CLUSTER,
                APPS,
                UPLOAD,
                "POST /api/v1/(apps|apps/ids|files|tokens/hadoop)",
                "\\w+ /api/v1/schedules.*",
                "POST /ws/v1/cluster/apps(/new-application)?");
        server.get(mallory, "files/" + variables.get("sha256")).problem(404);
    }

    @Test
    void aViewerOnlyReadsEvenUnderTheOwnersName() {
        String viewer = server.token(TokenRequest.forUser(Role.VIEWER, "alice"));

        walkAs(viewer, 403, ANY_TOKEN, CLUSTER, APPS, "GET /actuator/prometheus");
    }

    @Test
    void aNodeThatRunsNothingGetsNothing() {
        String node = server.token(TokenRequest.forNode("elsewhere"));

        walkAs(node, 403, ANY_TOKEN, UPLOAD);
        server.get(node, "files/" + variables.get("sha256") + "?user=alice").problem(403);
    }

    @Test
    void anotherApplicationsMasterOnlySeesTheCluster() {
        String master = server.post(server.user("alice"), "apps", "{\"unmanaged\": true}")
                .as(Application.class)
                .attemptToken();

        walkAs(master, 403, ANY_TOKEN, CLUSTER);
    }

    private static void walkAs(String token, int refusal, String... allowed) {
        walk(refusal, Stream.concat(Stream.of(OPEN), Stream.of(allowed)).toList(), "Authorization", "Bearer " + token);
    }

    private static void walk(int refusal, List<String> allowed, String header, String value) {
        assertThat(routes).allSatisfy(route -> {
            String type = route.matches("PUT .*/(outputs|checkpoint)") ? "application/x-tar" : "application/json";
            Api.Answer answer =
                    server.api.send(method(route), path(route), body(route), header, value, "Content-Type", type);
            if (allowed.stream().anyMatch(route::matches)) {
                assertThat(answer.status()).as(answer.body()).isNotIn(401, 403).isLessThan(500);
            } else if (route.contains("/ws/v1/")) {
                YarnRestTest.remoteException(answer, refusal);
            } else {
                answer.problem(refusal);
            }
        });
    }

    /** Good enough to reach the checks that a route makes after it has read its body. */
    private static String body(String route) {
        return switch (route.substring(route.indexOf(' ') + 1)) {
            case "/api/v1/nodes/register" ->
                "{\"nodeId\": \"walked:1\", \"resources\": {\"memoryMb\": 1, \"vcores\": 1}}";
            case "/api/v1/apps/{appId}/tasks/kill" -> "{\"indexes\": \"0\"}";
            case "/api/v1/attempts/{attemptId}/allocate" -> "{\"responseId\": 1}";
            case "/api/v1/attempts/{attemptId}/finish" -> "{\"finalStatus\": \"FAILED\"}";
            case "/ws/v1/cluster/apps/{appId}/state",
                    "/ws/v1/cluster/apps/{appId}/queue",
                    "/ws/v1/cluster/apps/{appId}/priority",
                    "/ws/v1/cluster/apps/{appId}/timeout" -> """
                    {"state": "KILLED", "queue": "default", "priority": 1,
                     "timeout": {"type": "LIFETIME", "expiryTime": "2999-01-01T00:00:00.000+0000"}}""";
            default -> route.startsWith("GET") ? "" : "{}";
        };
    }

    private static Stream<String> routesOf(RequestMappingInfo info) {
        Set<?> methods = info.getMethodsCondition().getMethods();
        return (methods.isEmpty() ? Set.of("GET", "POST") : methods)
                .stream().flatMap(method -> info.getPatternValues().stream().map(path -> method + " " + path));
    }

    private static String method(String route) {
        return route.split(" ")[0];
    }

    private static String path(String route) {
        return Pattern.compile("\\{\\*?(\\w+)}|\\*\\*")
                .matcher(route.split(" ")[1])
                .replaceAll(name -> name.group(1) == null ? "x" : variables.getOrDefault(name.group(1), "x"));
    }
}
