package dev.heddle.server.rest;

import static org.springframework.http.MediaType.ALL_VALUE;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Headers;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.json.Documents;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.RouteRules;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;

/**
 * Handles node registrations, heartbeats and allocate calls without Spring MVC, which costs several times as much as a
 * heartbeat itself. It is the last filter, so a request has passed every check by now. It takes only requests in the
 * exact form that agents and masters send. All others go to MVC, which calls the same routes or reports the error.
 */
@SuppressWarnings("serial") // A filter is never serialized.
final class FastPathFilter extends HttpFilter {
    static final int ORDER = Ordered.LOWEST_PRECEDENCE;

    private final NodeRoutes nodes;
    private final MasterRoutes masters;
    private final FastPathReplies replies;

    /** A matched route with its path variables, to be called with the request's body. */
    private record Call(Sender sender, Function<byte[], CompletableFuture<?>> route) {}

    private interface Sender {
        void send(CompletableFuture<?> reply, HttpServletRequest request, HttpServletResponse response)
                throws IOException;
    }

    FastPathFilter(NodeRoutes nodes, MasterRoutes masters, FastPathReplies replies) {
        this.nodes = nodes;
        this.masters = masters;
        this.replies = replies;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request.getDispatcherType() == DispatcherType.ASYNC) {
            if (!replies.resume(request, response)) {
                chain.doFilter(request, response);
            }
            return;
        }
        Call call = isPlain(request) ? call(request) : null;
        if (call == null) {
            chain.doFilter(request, response);
        } else {
            call.sender().send(begin(call, request), request, response);
        }
    }

    private static boolean isPlain(HttpServletRequest request) {
        long length = request.getContentLengthLong();
        return length > 0
                && (length <= Documents.MAX_BYTES || (length <= 2L * Documents.MAX_BYTES && isFromNode(request)))
                && APPLICATION_JSON_VALUE.equals(request.getContentType())
                && acceptsJson(request.getHeader(HttpHeaders.ACCEPT));
    }

    /** Nodes may send larger bodies: agents of 0.1.0 report 500 containers at a time, with full diagnostics. */
    private static boolean isFromNode(HttpServletRequest request) {
        String route = RouteRules.of(request).route();
        return route.equals(RouteRules.REGISTER_NODE) || route.equals(RouteRules.HEARTBEAT);
    }

    private static boolean acceptsJson(@Nullable String accept) {
        return accept == null
                || accept.equals(ALL_VALUE)
                || accept.equals(APPLICATION_JSON_VALUE)
                || accept.startsWith(APPLICATION_JSON_VALUE + ",");
    }

    private @Nullable Call call(HttpServletRequest request) {
        RouteRules.Match match = RouteRules.of(request);
        try {
            return switch (match.route()) {
                case RouteRules.REGISTER_NODE -> {
                    Caller caller = Objects.requireNonNull(CallerResolver.of(request));
                    yield new Call(
                            replies::toNode,
                            body -> nodes.registerNode(
                                    caller,
                                    request.getHeader(Headers.NODE_SECRET),
                                    ApiConverter.message(body, NodeRegistration.class)));
                }
                case RouteRules.HEARTBEAT -> {
                    NodeId node = NodeId.parse(match.variable("nodeId"));
                    yield new Call(
                            replies::toNode,
                            body -> nodes.heartbeat(node, ApiConverter.message(body, Heartbeat.class)));
                }
                case RouteRules.ALLOCATE -> {
                    AttemptId attempt = AttemptId.parse(match.variable("attemptId"));
                    yield new Call(
                            replies::toMaster,
                            body -> masters.allocate(
                                    attempt, ApiConverter.message(body, AllocateRequest.class), request));
                }
                default -> null;
            };
        } catch (IllegalArgumentException malformedId) {
            return null;
        }
    }

    private static CompletableFuture<?> begin(Call call, HttpServletRequest request) {
        try {
            return call.route().apply(request.getInputStream().readNBytes(request.getContentLength()));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(ProblemMapper.missingBody());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
