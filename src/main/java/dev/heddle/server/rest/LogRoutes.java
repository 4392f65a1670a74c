package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.ContainerId;
import dev.heddle.api.Headers;
import dev.heddle.api.LogGap;
import dev.heddle.api.LogLease;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.logview.LogNames;
import dev.heddle.logview.LogView;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.agents.ContainerLogs;
import dev.heddle.server.agents.LogQuery;
import dev.heddle.server.agents.LogSlice;
import dev.heddle.server.auth.Authorizer;
import dev.heddle.server.auth.Reauthentication;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;

/** The routes for containers' logs. */
@Tag(name = "Logs", description = "What containers have written")
@RestController
@RequestMapping("/api/v1/containers/{containerId}/logs")
record LogRoutes(ContainerLogs logs, LogReaders readers, Authorizer authorizer) {
    private static final long MAX_WAIT_MS = 60_000;

    /** The most that an agent accepts. */
    private static final long MAX_OFFSET = 999_999_999_999_999_999L;

    @Operation(summary = "List a container's logs")
    @GetMapping(produces = APPLICATION_JSON_VALUE)
    WebAsyncTask<Page<String>> listLogs(@PathVariable ContainerId containerId) {
        return readers.read(() -> logs.names(containerId));
    }

    @Operation(
            summary = "Read a log",
            description = "From the byte `offset`, or the last `tail` lines. `waitMs` holds an empty answer until there"
                    + " is output, for a minute at most; `follow` streams until the container has ended.")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(mediaType = "text/plain", schema = @Schema(type = "string")),
            headers = {
                @Header(
                        name = Headers.LOG_OFFSET,
                        description = "The position of the first byte",
                        schema = @Schema(type = "integer")),
                @Header(
                        name = Headers.LOG_COMPLETE,
                        description = "Whether nothing can follow",
                        schema = @Schema(type = "boolean")),
                @Header(
                        name = Headers.LOG_GAP,
                        description = "Whether the read met dropped bytes; with `offset`, it stops there",
                        schema = @Schema(type = "boolean"))
            })
    @GetMapping("/{name}")
    WebAsyncTask<@Nullable Void> readLog(
            Caller caller,
            @PathVariable ContainerId containerId,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable Long offset,
            @RequestParam(required = false) @Nullable Integer tail,
            @RequestParam(defaultValue = "0") long waitMs,
            @RequestParam(defaultValue = "false") boolean follow,
            @RequestParam(required = false) @Nullable Long maxBytes,
            @RequestHeader(name = Headers.LOG_READER, required = false) @Nullable String reader,
            HttpServletRequest request,
            HttpServletResponse response) {
        Reauthentication token = Reauthentication.of(request);
        if (maxBytes != null && (offset == null || follow)) {
            throw ProblemException.invalid("maxBytes needs offset, and does not go with follow");
        }
        // A container waits for an attached reader, so one who may only view it reads without attaching.
        String attached = reader != null && authorizer.admitsAsOwner(caller, containerId.app()) ? reader : null;
        LogQuery query = query(
                name, offset == null ? 0 : offset, tail, waitMs, maxBytes == null ? MAX_OFFSET : maxBytes, attached);
        Callable<@Nullable Void> work = () -> {
            send(containerId, query, follow, offset == null, token, response);
            return null;
        };
        return follow ? readers.follow(work) : readers.read(work);
    }

    /** Sends the log. Unless {@code whole} is set, it stops at a gap, since a caller with an offset counts bytes. */
    private void send(
            ContainerId id,
            LogQuery query,
            boolean follow,
            boolean whole,
            Reauthentication token,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        LogSlice chunk = read(id, query, token);
        boolean across = whole && chunk.beforeGap();
        response.setContentType("text/plain;charset=UTF-8");
        response.setHeader(Headers.LOG_OFFSET, Long.toString(chunk.offset()));
        response.setHeader(
                Headers.LOG_COMPLETE, Boolean.toString(chunk.complete() || (across && hasEnded(id, query, chunk))));
        response.setHeader(Headers.LOG_GAP, Boolean.toString(chunk.beforeGap()));
        long end = copy(chunk, response);
        if (across) {
            chunk = logs.read(id, query.from(end, 0));
            end = copy(chunk, response);
        }
        while (follow && !chunk.complete()) {
            response.flushBuffer();
            chunk = read(id, query.from(end, MAX_WAIT_MS), token);
            end = copy(chunk, response);
        }
    }

    /** Checks the token again after a long poll, since it may have expired or been revoked meanwhile. */
    private LogSlice read(ContainerId id, LogQuery query, Reauthentication token)
            throws IOException, InterruptedException {
        LogSlice chunk = logs.read(id, query);
        try {
            if (query.waitMs() > 0) {
                token.check();
            }
            return chunk;
        } catch (RuntimeException lapsed) {
            chunk.close();
            throw lapsed;
        }
    }

    /** Closes the {@code open} chunk if it fails. */
    private boolean hasEnded(ContainerId id, LogQuery query, LogSlice open) throws IOException, InterruptedException {
        try (LogSlice end = logs.read(id, new LogQuery(query.name(), 0, 0, 0, MAX_OFFSET, null))) {
            return end.complete();
        } catch (IOException | InterruptedException | RuntimeException e) {
            open.close();
            throw e;
        }
    }

    /** Returns the position after the chunk. */
    private static long copy(LogSlice chunk, HttpServletResponse response) throws IOException {
        try (chunk) {
            return chunk.offset() + LogView.copy(chunk.bytes(), response.getOutputStream());
        }
    }

    private static LogQuery query(
            String name, long offset, @Nullable Integer tail, long waitMs, long maxBytes, @Nullable String reader) {
        if (!LogNames.isValid(name)) {
            throw ProblemException.invalid("\"" + name + "\" is not the name of a log; try stdout or stderr");
        }
        Parameters.within("offset", offset, 0, MAX_OFFSET);
        Parameters.within("waitMs", waitMs, 0, Long.MAX_VALUE);
        Parameters.within("maxBytes", maxBytes, LogGap.MIN_BYTES, MAX_OFFSET);
        LogLease.checkReader(reader);
        if (tail != null) {
            Parameters.within("tail", tail, 0, Integer.MAX_VALUE);
            if (offset != 0) {
                throw ProblemException.invalid("offset and tail both say where to start; give only one");
            }
        }
        return new LogQuery(name, offset, tail, Math.min(waitMs, MAX_WAIT_MS), maxBytes, reader);
    }
}
