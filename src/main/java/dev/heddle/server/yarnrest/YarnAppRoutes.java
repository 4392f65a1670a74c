package dev.heddle.server.yarnrest;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.DiagnosticsRedaction;
import dev.heddle.server.engine.Pages;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import tools.jackson.databind.node.ObjectNode;

/** YARN's routes for reading applications, their attempts and their containers. */
@Controller
@RequestMapping(YarnFilter.ROOT)
record YarnAppRoutes(YarnBackend backend, DiagnosticsRedaction redaction) {
    private static final List<String> DESELECTABLE =
            List.of("resourceRequests", "timeouts", "appNodeLabelExpression", "amNodeLabelExpression", "resourceInfo");
    private static final String ANY_TYPE = "*";

    @GetMapping("/apps")
    YarnReply apps(Caller caller, HttpServletRequest request) {
        AppQuery query = new AppQuery(YarnQueryParameters.of(request));
        List<String> unwanted = deselected(request);
        return YarnReply.list(
                "apps", "app", reports(caller, request).matching(query).map(app -> app.remove(unwanted)));
    }

    @GetMapping("/apps/{appId}")
    YarnReply app(Caller caller, @PathVariable AppId appId, HttpServletRequest request) {
        List<ObjectNode> report = reports(caller, request).of(List.of(backend.app(appId)));
        return YarnReply.wrapped("app", report.get(0).remove(deselected(request)));
    }

    @GetMapping("/appstatistics")
    YarnReply statistics(HttpServletRequest request) {
        YarnQueryParameters query = YarnQueryParameters.of(request);
        Set<AppQuery.State> states = query.constants(AppQuery.State.class, "states");
        Set<String> types = query.lowerCased("applicationTypes");
        if (types.size() > 1) {
            throw ProblemException.invalid("applicationTypes has " + types.size() + " types; ask for one at a time");
        }
        String type = types.stream().findFirst().orElse(ANY_TYPE);
        Map<Application.State, Long> counts =
                backend.read(store -> store.appsByState(type.equals(ANY_TYPE) ? null : type));
        return YarnReply.list(
                "appStatInfo",
                "statItem",
                Arrays.stream(AppQuery.State.values())
                        .filter(state -> states.isEmpty() || states.contains(state))
                        .map(state -> JsonTrees.object()
                                .put("state", state.name())
                                .put("type", type)
                                .put("count", state.ours().map(counts::get).orElse(0L))));
    }

    @GetMapping("/apps/{appId}/appattempts")
    YarnReply attempts(@PathVariable AppId appId, HttpServletRequest request) {
        return YarnReply.list("appAttempts", "appAttempt", attemptsOf(appId).map(backend.appJson(request)::attempt));
    }

    @GetMapping("/apps/{appId}/appattempts/{attemptId}")
    YarnReply attempt(@PathVariable AppId appId, @PathVariable AttemptId attemptId, HttpServletRequest request) {
        return YarnReply.wrapped("appAttempt", backend.appJson(request).attempt(find(appId, attemptId)));
    }

    /** Only those that have not ended, as in YARN. */
    @GetMapping("/apps/{appId}/appattempts/{attemptId}/containers")
    YarnReply containers(@PathVariable AppId appId, @PathVariable AttemptId attemptId, HttpServletRequest request) {
        find(appId, attemptId);
        Stream<Container> all =
                Pages.items(after -> backend.read(store -> store.containers(appId, null, null, after, Page.MAX_LIMIT)));
        return YarnReply.list(
                        "containers",
                        "container",
                        all.filter(each -> each.id().attempt().equals(attemptId)
                                        && each.state() != Container.State.COMPLETED)
                                .map(backend.appJson(request)::container))
                .unwrapped();
    }

    @GetMapping("/apps/{appId}/appattempts/{attemptId}/containers/{containerId}")
    YarnReply container(
            @PathVariable AppId appId,
            @PathVariable AttemptId attemptId,
            @PathVariable ContainerId containerId,
            HttpServletRequest request) {
        find(appId, attemptId);
        Container container = backend.read(store -> store.container(containerId))
                .filter(found -> found.id().attempt().equals(attemptId))
                .orElseThrow(() -> ProblemException.notFound(attemptId + " has no container " + containerId));
        return YarnReply.wrapped("container", backend.appJson(request).container(container));
    }

    private Stream<Attempt> attemptsOf(AppId id) {
        backend.read(store -> store.requireApp(id));
        return Pages.items(after -> backend.read(store -> store.attempts(id, after, Page.MAX_LIMIT)));
    }

    private Attempt find(AppId app, AttemptId id) {
        return attemptsOf(app)
                .filter(attempt -> attempt.id().equals(id))
                .findFirst()
                .orElseThrow(() -> ProblemException.notFound(app + " has no attempt " + id));
    }

    private static List<String> deselected(HttpServletRequest request) {
        return YarnQueryParameters.of(request).list("deSelects").stream()
                .map(name -> DESELECTABLE.stream()
                        .filter(name::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(() ->
                                ProblemException.invalid("deSelects has \"" + name + "\"; it takes " + DESELECTABLE)))
                .toList();
    }

    private AppReportLoader reports(Caller caller, HttpServletRequest request) {
        return new AppReportLoader(backend, redaction.ofApps(caller, request), backend.appJson(request));
    }
}
