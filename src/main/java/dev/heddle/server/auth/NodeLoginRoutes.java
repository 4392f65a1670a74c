package dev.heddle.server.auth;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.AppId;
import dev.heddle.api.Experimental;
import dev.heddle.api.Identity;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeLogin;
import dev.heddle.api.NodeSession;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The routes that only the agents of a site with Kerberos call. */
@Experimental
@Tag(name = "Agents", description = "What a node's agent calls")
@RestController
@RequestMapping(path = "/api/v1/nodes", produces = APPLICATION_JSON_VALUE)
record NodeLoginRoutes(NodeLogins logins, SiteUsers users, Authorizer authorizer) {
    @Operation(summary = "Log in with the NodeManagers' Kerberos principal")
    @PostMapping("/login")
    NodeSession logInNode(@RequestBody NodeLogin login) {
        return logins.logIn(login.ticket());
    }

    @Operation(summary = "Ask whether a user who has shown the node a ticket may read an application's logs")
    @GetMapping("/{nodeId}/viewers/{appId}")
    Map<String, Object> checkViewer(
            @PathVariable NodeId nodeId,
            @PathVariable AppId appId,
            @RequestParam String principal,
            @RequestParam String user) {
        ProvenUsers proven = users.proven();
        if (!proven.isKerberized()) {
            throw ProblemException.forbidden(
                    "this server has no Kerberos, so it knows no user that " + nodeId + " names");
        }
        proven.requireUserOnTheWeb(principal);
        Caller viewer =
                proven.user(user, users.groupsOf(ProblemException.checked(() -> Identity.checkUser("user", user))));
        var unused = authorizer.check(viewer, AccessRule.INSIDERS, () -> "a log", () -> appId);
        return Map.of();
    }
}
