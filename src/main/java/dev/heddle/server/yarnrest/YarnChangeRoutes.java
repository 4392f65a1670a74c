package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.object;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.rest.SubmissionHandler;
import dev.heddle.server.yarnsite.SitePlan;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** YARN's routes for submitting, killing and changing an application. */
@Controller
@RequestMapping(YarnFilter.ROOT + "/apps")
record YarnChangeRoutes(YarnBackend backend, SubmissionHandler submissions, Optional<SitePlan> site) {
    @PostMapping("/new-application")
    YarnReply newApplication(Caller caller) {
        QueueSnapshot queues = backend.queues();
        AppId id = backend.call(manager -> manager.submissions().newId(caller)).id();
        return YarnReply.bare(
                "NewApplication",
                object().put("application-id", id.toString())
                        .set(
                                "maximum-resource-capability",
                                JsonTrees.resource(queues.largestContainer(queues.root()))));
    }

    /** As in YARN, a second submission with the same id by the same user is ignored, whatever its body. */
    @PostMapping
    void submit(Caller caller, HttpServletRequest request, HttpServletResponse response) throws IOException {
        YarnRequestBody body = YarnRequestBody.of(request);
        AppSpec spec = ProblemException.checked(() -> SubmissionContext.read(body, site.orElse(null)));
        AppId id = Objects.requireNonNull(spec.id());
        if (backend.read(store -> store.app(id))
                .filter(known -> known.app().user().equals(caller.user()))
                .isEmpty()) {
            if (spec.master() != null) {
                // YARN's clients expect an error if the master exceeds the maximum that new-application reported.
                Resources size = spec.master().size();
                backend.view(manager -> manager.submissions().requireNodeFor(size));
            }
            backend.await(() -> submissions.submit(caller, spec, null, null));
        }
        accepted(response, backend.appJson(request).url(id));
    }

    @GetMapping("/{appId}/state")
    YarnReply state(@PathVariable AppId appId) {
        return stateOf(backend.app(appId));
    }

    @PutMapping("/{appId}/state")
    YarnReply kill(Caller caller, @PathVariable AppId appId, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Application before = backend.app(appId);
        YarnRequestBody body = YarnRequestBody.of(request);
        if (!body.get("state").text("").equalsIgnoreCase("KILLED")) {
            throw ProblemException.invalid("Only 'KILLED' is allowed as a target state; send {\"state\": \"KILLED\"}");
        }
        if (before.state().ended()) {
            return stateOf(before);
        }
        String reason = body.get("diagnostics").text();
        Optional<Application> after = backend.call(manager -> manager.clients().kill(caller, appId, reason));
        accepted(response, backend.appJson(request).url(appId) + "/state");
        return stateOf(after.orElseGet(() -> backend.app(appId)));
    }

    @GetMapping("/{appId}/queue")
    YarnReply queue(@PathVariable AppId appId) {
        return queueOf(backend.app(appId));
    }

    @PutMapping("/{appId}/queue")
    YarnReply move(Caller caller, @PathVariable AppId appId, HttpServletRequest request) throws IOException {
        String queue = YarnRequestBody.of(request).get("queue").requiredText();
        return queueOf(change(caller, appId, app -> new AppChange(queue, null, null)));
    }

    @GetMapping("/{appId}/priority")
    YarnReply priority(@PathVariable AppId appId) {
        return priorityOf(backend.app(appId));
    }

    @PutMapping("/{appId}/priority")
    YarnReply setPriority(Caller caller, @PathVariable AppId appId, HttpServletRequest request) throws IOException {
        int priority = YarnRequestBody.of(request).get("priority").requiredNumber();
        return priorityOf(change(caller, appId, app -> new AppChange(null, priority, null)));
    }

    @GetMapping("/{appId}/timeouts")
    YarnReply timeouts(@PathVariable AppId appId, HttpServletRequest request) {
        return YarnReply.wrapped("timeouts", backend.appJson(request).timeouts(backend.app(appId)));
    }

    @GetMapping("/{appId}/timeouts/{type}")
    YarnReply timeout(@PathVariable AppId appId, @PathVariable String type, HttpServletRequest request) {
        checkIsLifetime(type);
        return YarnReply.wrapped("timeout", backend.appJson(request).timeout(backend.app(appId)));
    }

    @PutMapping("/{appId}/timeout")
    YarnReply setTimeout(Caller caller, @PathVariable AppId appId, HttpServletRequest request) throws IOException {
        YarnRequestBody body = YarnRequestBody.of(request);
        // In XML, the wrapper is the root element.
        YarnRequestBody timeout = YarnRequestBody.isXml(request) ? body : body.get("timeout");
        checkIsLifetime(timeout.get("type").requiredText());
        Instant expiry = AppJson.expiry(timeout.get("expiryTime"));
        if (!expiry.isAfter(Instant.ofEpochMilli(backend.nowMs()))) {
            throw timeout.get("expiryTime").refusal("has passed; give a later time, or kill the application");
        }
        Application changed =
                change(caller, appId, app -> new AppChange(null, null, Duration.between(app.submittedAt(), expiry)));
        return YarnReply.wrapped("timeout", backend.appJson(request).timeout(changed));
    }

    private Application change(Caller caller, AppId id, Function<Application, AppChange> reading) {
        Application app = backend.app(id);
        Supplier<ProblemException> ended = () -> ProblemException.invalid(id + " has ended, so it cannot be changed");
        if (app.state().ended()) {
            throw ended.get();
        }
        AppChange change = ProblemException.checked(() -> reading.apply(app));
        return backend.call(manager -> manager.clients().change(caller, id, change))
                .orElseThrow(ended);
    }

    private static void checkIsLifetime(String type) {
        if (!type.equalsIgnoreCase(AppJson.LIFETIME)) {
            throw ProblemException.invalid("type is \"" + type + "\"; the only timeout is " + AppJson.LIFETIME);
        }
    }

    private static void accepted(HttpServletResponse response, String location) {
        response.setStatus(HttpServletResponse.SC_ACCEPTED);
        response.setHeader(HttpHeaders.LOCATION, location);
    }

    private static YarnReply stateOf(Application app) {
        return YarnReply.bare(
                "appstate", object().put("state", AppQuery.State.of(app).name()));
    }

    private static YarnReply queueOf(Application app) {
        return YarnReply.bare("appqueue", object().put("queue", app.queue()));
    }

    private static YarnReply priorityOf(Application app) {
        return YarnReply.bare("applicationpriority", object().put("priority", app.priority()));
    }
}
