package dev.heddle.server.rest;

import dev.heddle.api.AppId;
import dev.heddle.api.ClientKey;
import dev.heddle.api.Experimental;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The route by which Hadoop's clients and masters, through the adapter, come to trust each other. */
@Experimental
@Tag(name = "Tokens")
@RestController
record ClientKeyRoutes(ManagerEngine engine, AppRoutes apps) {
    /** Whoever has the key can call the master under any name, so those who may only view the application get none. */
    @Operation(summary = "Get the key of Hadoop's client-to-master tokens for an attempt")
    @GetMapping(path = "/api/v1/apps/{appId}/client-key", produces = MediaType.APPLICATION_JSON_VALUE)
    CompletableFuture<ClientKey> showClientKey(Caller caller, @PathVariable AppId appId, @RequestParam int attempt) {
        return apps.showApp(appId, null).thenCompose(app -> {
            if (!caller.seesInside(appId, app.user())) {
                throw ProblemException.forbidden(
                        "the client key is for the application's owner, its master and admins");
            }
            if (attempt < 1
                    || app.attemptId() == null
                    || attempt > app.attemptId().number()) {
                throw ProblemException.notFound(appId + " has no attempt " + attempt);
            }
            return engine.peek(Lane.USER, manager -> {
                byte[] key = manager.keys().identity().clientKey(appId.attempt(attempt));
                return new ClientKey(Base64.getEncoder().encodeToString(key));
            });
        });
    }
}
