package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_OCTET_STREAM_VALUE;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Headers;
import dev.heddle.api.Output;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.NodeCaller;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.engine.ResultSenders;
import dev.heddle.server.files.InputArchive;
import dev.heddle.server.files.JobOutputs;
import dev.heddle.server.files.OutputStore;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;

/** The routes for containers' outputs and checkpoints: nodes upload them, and users and later tasks download them. */
@Tag(name = "Files")
@RestController
@RequestMapping("/api/v1")
record OutputRoutes(
        OutputStore outputs, Transfers transfers, HistoryReads history, ResultSenders senders, ManagerEngine engine) {
    private static final String TAR = "application/x-tar";

    @Operation(
            summary = "List an application's outputs",
            description = "Of each task, those of its latest try that had any."
                    + " A rerun also lists those of the tasks that it did not run again.")
    @GetMapping(path = "/apps/{appId}/outputs", produces = APPLICATION_JSON_VALUE)
    WebAsyncTask<Page<Output>> listOutputs(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String task,
            @RequestParam(required = false) @Nullable Integer index,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return transfers.run(() -> outputsOf(appId, task, index).list(outputs, after, Parameters.limit(limit)));
    }

    @Operation(
            summary = "List the containers whose outputs are gone",
            description = "Their outputs were kept, and have since expired or been evicted. The answer is 410"
                    + " `outputs_expired` if the server can no longer name them all.")
    @GetMapping(path = "/apps/{appId}/outputs/expired", produces = APPLICATION_JSON_VALUE)
    WebAsyncTask<Page<ContainerId>> listExpiredOutputs(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String task,
            @RequestParam(required = false) @Nullable Integer index,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return transfers.run(() -> outputsOf(appId, task, index).expired(outputs, after, Parameters.limit(limit)));
    }

    @Operation(summary = "Download an output", description = "The one listed with this `path`, from the byte `offset`.")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content =
                    @Content(
                            mediaType = APPLICATION_OCTET_STREAM_VALUE,
                            schema = @Schema(type = "string", format = "binary")))
    @GetMapping("/containers/{containerId}/outputs")
    WebAsyncTask<@Nullable Void> downloadOutput(
            @PathVariable ContainerId containerId,
            @RequestParam String path,
            @RequestParam(defaultValue = "0") long offset,
            HttpServletResponse response) {
        return transfers.<@Nullable Void>run(() -> {
            Optional<Container> record =
                    history.read(store -> store.container(containerId)).join();
            if (record.isEmpty()) {
                requireApp(containerId.app());
            }
            OutputStore.Rest rest = outputs.open(containerId, record, path, offset)
                    .orElseThrow(() -> ProblemException.notFound(containerId + " has no output \"" + path
                            + "\"; GET /api/v1/apps/" + containerId.app() + "/outputs lists what is kept"));
            Transfers.send(rest.bytes(), rest.length(), response);
            return null;
        });
    }

    @Operation(summary = "Hand over a container's outputs", description = "For its node, before it reports the end.")
    @RequestBody(
            required = true,
            content = @Content(mediaType = TAR, schema = @Schema(type = "string", format = "binary")))
    @PutMapping(path = "/containers/{containerId}/outputs", produces = APPLICATION_JSON_VALUE)
    WebAsyncTask<Map<String, Object>> putOutputs(
            Caller caller,
            @RequestHeader(name = Headers.NODE_SECRET, required = false) @Nullable String secret,
            @PathVariable ContainerId containerId,
            @RequestParam(defaultValue = "false") boolean failed,
            HttpServletRequest request) {
        return receive(
                new NodeCaller(caller, secret),
                containerId,
                request,
                (container, tar) -> outputs.keep(container, failed, tar));
    }

    @Operation(summary = "Hand over a task's checkpoint", description = "For its node, before it reports the end.")
    @RequestBody(
            required = true,
            content = @Content(mediaType = TAR, schema = @Schema(type = "string", format = "binary")))
    @PutMapping(path = "/containers/{containerId}/checkpoint", produces = APPLICATION_JSON_VALUE)
    WebAsyncTask<Map<String, Object>> putCheckpoint(
            Caller caller,
            @RequestHeader(name = Headers.NODE_SECRET, required = false) @Nullable String secret,
            @PathVariable ContainerId containerId,
            HttpServletRequest request) {
        return receive(new NodeCaller(caller, secret), containerId, request, outputs::keepCheckpoint);
    }

    @Operation(
            summary = "Download a task's checkpoint and inputs",
            description =
                    "For its node, while the container is live. The archive is whole if it ends with the entry `./`.")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(mediaType = TAR, schema = @Schema(type = "string", format = "binary")))
    @GetMapping("/containers/{containerId}/inputs")
    WebAsyncTask<@Nullable Void> downloadInputs(
            Caller caller,
            @RequestHeader(name = Headers.NODE_SECRET, required = false) @Nullable String secret,
            @PathVariable ContainerId containerId,
            HttpServletResponse response) {
        return transfers.<@Nullable Void>run(() -> {
            Container container = ownContainer(new NodeCaller(caller, secret), containerId);
            SubmissionRecord job = engine.read(
                            Lane.CLUSTER, manager -> manager.views().submission(containerId.app()))
                    .join()
                    .orElse(null);
            if (job == null || container.state() == Container.State.COMPLETED) {
                throw ProblemException.conflict(containerId + " has ended, so it needs no inputs");
            }
            if (container.task() == null || container.index() == null) {
                throw ProblemException.conflict(containerId + " runs no task of a job, so it has no inputs");
            }
            response.setContentType(TAR);
            InputArchive.write(outputs, job, container.task(), container.index(), response.getOutputStream());
            return null;
        });
    }

    private WebAsyncTask<Map<String, Object>> receive(
            NodeCaller sender, ContainerId id, HttpServletRequest request, IOBiConsumer<Container, InputStream> keep) {
        return transfers.receive(request, TAR, tar -> {
            try {
                keep.accept(ownContainer(sender, id), tar);
            } finally {
                // The sender reads the response, even an error, only after it has sent the whole body.
                tar.transferTo(OutputStream.nullOutputStream());
            }
            return Map.of();
        });
    }

    private JobOutputs outputsOf(AppId app, @Nullable String task, @Nullable Integer index) {
        return history.read(store -> new JobOutputs(store, app, task, index)).join();
    }

    private void requireApp(AppId id) {
        var unused = history.read(store -> store.requireApp(id)).join();
    }

    private Container ownContainer(NodeCaller sender, ContainerId id) {
        Container container = history.read(store -> store.requireContainer(id)).join();
        if (!senders.containersOf(sender, container.nodeId()).test(container)) {
            throw ProblemException.forbidden(id + " ran under another agent of node " + container.nodeId());
        }
        return container;
    }
}
