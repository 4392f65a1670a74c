package dev.heddle.server.streams;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.Headers;
import dev.heddle.api.IssuedStream;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StreamOrder;
import dev.heddle.api.TerminalSize;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.agents.AgentStreams;
import dev.heddle.server.auth.Reauthentication;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The routes that ask for a stream into a container, and those on which its two ends connect. */
@Tag(name = "Streams", description = "Stdin, terminals, commands and ports of running containers")
@RestController
@RequestMapping("/api/v1")
record StreamRoutes(ManagerEngine engine, OpenStreams streams, AgentStreams agents) {
    private static final String UPGRADE = "Send `Connection: Upgrade` and `Upgrade: " + Headers.STREAM_PROTOCOL
            + "`. The frames that follow are described in docs/protocol.md.";

    @Operation(summary = "Ask for a stream to a new command in a container")
    @PostMapping(path = "/containers/{containerId}/exec", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<IssuedStream> execInContainer(
            Caller caller, @PathVariable ContainerId containerId, @RequestBody ExecRequest request) {
        String what = request.terminal() == null ? "a command" : "a command with a terminal";
        return open(caller, containerId, AuditEntry.EXEC, what, id -> new StreamOrder(id, null, request, null));
    }

    @Operation(summary = "Ask for a stream to a container's input")
    @PostMapping(path = "/containers/{containerId}/stdin", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<IssuedStream> openStdin(Caller caller, @PathVariable ContainerId containerId) {
        return open(caller, containerId, AuditEntry.ATTACH, "its input", id -> new StreamOrder(id, null, null, null));
    }

    @Operation(summary = "Ask for a stream to a container's terminal")
    @PostMapping(path = "/containers/{containerId}/terminal", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<IssuedStream> openTerminal(
            Caller caller, @PathVariable ContainerId containerId, @RequestBody TerminalSize size) {
        return open(
                caller, containerId, AuditEntry.ATTACH, "its terminal", id -> new StreamOrder(id, size, null, null));
    }

    @Operation(summary = "Ask for a stream to one of a container's named ports")
    @PostMapping(path = "/containers/{containerId}/ports/{port}", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<IssuedStream> openPort(
            Caller caller, @PathVariable ContainerId containerId, @PathVariable String port) {
        return open(
                caller,
                containerId,
                AuditEntry.ATTACH,
                "its port " + port,
                id -> new StreamOrder(id, null, null, port));
    }

    @Operation(summary = "Connect to a stream that was asked for", description = UPGRADE)
    @ApiResponse(responseCode = "101", description = "Switching Protocols")
    @GetMapping("/containers/{containerId}/streams/{streamId}")
    void connectStream(
            Caller caller,
            @PathVariable ContainerId containerId,
            @PathVariable String streamId,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, ServletException {
        upgrade(
                streamId,
                request,
                response,
                stream -> stream.user.equals(caller.user()) && stream.container.equals(containerId)
                        ? stream.callers
                        : null);
    }

    @Operation(summary = "Connect as a node to a stream that the server has ordered", description = UPGRADE)
    @ApiResponse(responseCode = "101", description = "Switching Protocols")
    @GetMapping("/nodes/{nodeId}/streams/{streamId}")
    void joinStream(
            @PathVariable NodeId nodeId,
            @PathVariable String streamId,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, ServletException {
        upgrade(streamId, request, response, stream -> stream.nodes);
    }

    /** Each command is audited. The rest is audited unless it is the owner's, since a browser opens many streams. */
    private CompletableFuture<IssuedStream> open(
            Caller caller, ContainerId container, String action, String what, Function<String, StreamOrder> order) {
        RelayedStream stream = streams.add(caller.user(), container);
        return engine.read(Lane.USER, manager -> manager.streams().find(caller, container))
                .thenComposeAsync(
                        target -> {
                            agents.order(target, container, order.apply(stream.nodes.id));
                            return action.equals(AuditEntry.ATTACH)
                                            && target.owner().equals(caller.user())
                                    ? CompletableFuture.completedFuture(false)
                                    : engine.call(
                                            Lane.USER,
                                            manager -> manager.streams().record(caller, action, container, what));
                        },
                        streams.threads())
                .thenApply(audited -> new IssuedStream(stream.callers.id))
                .whenComplete((issued, failure) -> {
                    if (failure != null) {
                        stream.abort();
                    }
                });
    }

    private void upgrade(
            String id,
            HttpServletRequest request,
            HttpServletResponse response,
            Function<RelayedStream, RelayedStream.@Nullable End> which)
            throws IOException, ServletException {
        if (!Headers.STREAM_PROTOCOL.equalsIgnoreCase(request.getHeader(HttpHeaders.UPGRADE))) {
            throw ProblemException.invalid("this route needs the header Upgrade: " + Headers.STREAM_PROTOCOL
                    + "; a proxy in between must pass it on");
        }
        RelayedStream.End end = streams.claim(id, which);
        response.setHeader(HttpHeaders.CONNECTION, "Upgrade");
        response.setHeader(HttpHeaders.UPGRADE, Headers.STREAM_PROTOCOL);
        end.connect(request.upgrade(UpgradedSocket.class), Reauthentication.of(request));
    }
}
