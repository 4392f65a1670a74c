package dev.heddle.server.rest;

import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes that create, list and revoke the cluster's own tokens. */
@Tag(name = "Tokens", description = "The cluster's own bearer tokens, for a server with --auth")
@RestController
@RequestMapping(path = "/api/v1/tokens", produces = MediaType.APPLICATION_JSON_VALUE)
record TokenRoutes(ManagerEngine engine, AuthSettings settings) {
    @Operation(summary = "Create a token", description = "Only this answer has its `secret`.")
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<Token> createToken(Caller caller, @RequestBody TokenRequest request) {
        if (!settings.enabled()) {
            // Otherwise anyone could create a token now, and use it once authentication is turned on.
            throw ProblemException.conflict(
                    "authentication is off, so no token is needed; start the server with --auth");
        }
        return engine.call(Lane.USER, manager -> manager.tokens().create(caller, request));
    }

    @Operation(summary = "List tokens by id")
    @GetMapping
    CompletableFuture<Page<Token>> listTokens(
            Caller caller,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        int size = Parameters.limit(limit);
        return engine.read(Lane.USER, manager -> manager.tokens().list(caller, after, size));
    }

    @Operation(summary = "Revoke a token, at once")
    @PostMapping("/{tokenId}/revoke")
    CompletableFuture<Token> revokeToken(Caller caller, @PathVariable String tokenId) {
        return engine.call(Lane.USER, manager -> manager.tokens().revoke(caller, tokenId));
    }
}
