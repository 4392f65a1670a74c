package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AttemptId;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Upload;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.master.UnsignedReply;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.files.UploadStore;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;

/** The routes that masters call: register, allocate, declare an upload and finish. */
@Tag(name = "Masters", description = "What an application master calls")
@SecurityRequirement(name = "attemptToken")
@RestController
@RequestMapping(path = "/api/v1/attempts/{attemptId}", produces = APPLICATION_JSON_VALUE)
record MasterRoutes(ManagerEngine engine, UploadStore uploads, Transfers transfers) {
    @Operation(summary = "Begin an attempt's work, or take it up again after a resync")
    @PostMapping("/register")
    CompletableFuture<RegisterReply> registerMaster(
            @PathVariable AttemptId attemptId,
            @RequestBody(required = false) @Nullable MasterAddress address,
            HttpServletRequest http) {
        String token = token(http);
        MasterAddress given = Objects.requireNonNullElse(address, MasterAddress.NONE);
        return engine.call(Lane.MASTER, manager -> manager.masters().register(attemptId, token, given));
    }

    /** Called by the {@link FastPathFilter}. */
    @Operation(summary = "Ask for and release containers, and collect grants and completions")
    @PostMapping("/allocate")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(schema = @Schema(implementation = AllocateReply.class)))
    CompletableFuture<UnsignedReply> allocate(
            @PathVariable AttemptId attemptId, @RequestBody AllocateRequest request, HttpServletRequest http) {
        String token = token(http);
        return engine.callHere(Lane.MASTER, manager -> manager.masters().allocate(attemptId, token, request));
    }

    @Operation(
            summary = "Let a node fetch an upload for the containers that the master starts there",
            description = "Holds until the application ends. Not needed for an upload that the spec names.")
    @PostMapping("/nodes/{nodeId}/uploads/{sha256}")
    WebAsyncTask<Upload> declareUpload(
            @PathVariable AttemptId attemptId,
            @PathVariable NodeId nodeId,
            @PathVariable String sha256,
            HttpServletRequest http) {
        String token = token(http);
        FileRoutes.checkDigest(sha256);
        return transfers.run(() -> {
            String user = engine.read(Lane.MASTER, manager -> manager.masters().uploader(attemptId, token, nodeId))
                    .join();
            Upload upload = uploads.findOf(user, sha256).orElseThrow(() -> FileRoutes.unknown(sha256));
            uploads.declare(user, attemptId.app(), nodeId, sha256);
            return upload;
        });
    }

    @Operation(summary = "End the application with its final status")
    @PostMapping("/finish")
    CompletableFuture<Map<String, Object>> finish(
            @PathVariable AttemptId attemptId, @RequestBody FinishRequest request, HttpServletRequest http) {
        String token = token(http);
        return engine.call(Lane.MASTER, manager -> manager.masters().finish(attemptId, token, request))
                .thenApply(finished -> Map.of());
    }

    private static String token(HttpServletRequest http) {
        String token = CallerResolver.bearerToken(http);
        if (token == null) {
            throw ProblemException.unauthenticated("send the attempt's token, as Authorization: Bearer <token>");
        }
        return token;
    }
}
