package dev.heddle.server.rest;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Headers;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.json.Documents;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.RouteRules;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/**
 * Handles node registrations, heartbeats and allocate calls without Spring MVC, which costs several times as much as a
 * heartbeat itself. It is the last filter, so a request has passed every check by now. It is the only way in for these
 * calls: their routes' annotations serve the OpenAPI document alone.
 */
@Component
@FilterRegistration(
        order = FastPathFilter.ORDER,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.ASYNC})
record FastPathFilter(NodeRoutes nodes, MasterRoutes masters, FastPathReplies replies) implements Filter {
    static final int ORDER = Ordered.LOWEST_PRECEDENCE;

    /** Nodes may send larger bodies: agents of 0.1.0 report 500 containers at a time, with full diagnostics. */
    private static final int NODE_BODY_BYTES = 2 * Documents.MAX_BYTES;

    /** A matched route with its path variables, to be called with the request's body. */
    private record Call(Sender sender, int maxBytes, Function<byte[], CompletableFuture<?>> route) {}

    private interface Sender {
        void send(CompletableFuture<?> reply, HttpServletRequest request, HttpServletResponse response)
                throws IOException;
    }

    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) in;
        HttpServletResponse response = (HttpServletResponse) out;
        if (request.getDispatcherType() == DispatcherType.ASYNC) {
            if (!replies.resume(request, response)) {
                chain.doFilter(request, response);
            }
            return;
        }
        Call call = call(request, RouteRules.of(request));
        if (call == null) {
            chain.doFilter(request, response);
        } else {
            call.sender().send(begin(call, request), request, response);
        }
    }

    private @Nullable Call call(HttpServletRequest request, RouteRules.Match match) {
        return switch (match.route()) {
            case RouteRules.REGISTER_NODE ->
                new Call(
                        replies::toNode,
                        NODE_BODY_BYTES,
                        body -> nodes.registerNode(
                                Objects.requireNonNull(CallerResolver.of(request)),
                                request.getHeader(Headers.NODE_SECRET),
                                ApiConverter.message(body, NodeRegistration.class)));
            case RouteRules.HEARTBEAT ->
                new Call(
                        replies::toNode,
                        NODE_BODY_BYTES,
                        body -> nodes.heartbeat(
                                Objects.requireNonNull(CallerResolver.of(request)),
                                request.getHeader(Headers.NODE_SECRET),
                                match.variable("nodeId", NodeId::parse),
                                ApiConverter.message(body, Heartbeat.class)));
            case RouteRules.ALLOCATE ->
                new Call(
                        replies::toMaster,
                        Documents.MAX_BYTES,
                        body -> masters.allocate(
                                match.variable("attemptId", AttemptId::parse),
                                ApiConverter.message(body, AllocateRequest.class),
                                request));
            default -> null;
        };
    }

    private static CompletableFuture<?> begin(Call call, HttpServletRequest request) {
        try {
            checkAccept(request);
            return call.route().apply(body(request, call.maxBytes()));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(ProblemMapper.missingBody());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Parses the header only if it does not begin as agents and masters send it. */
    private static void checkAccept(HttpServletRequest request) {
        String first = request.getHeader(HttpHeaders.ACCEPT);
        boolean usual = first == null
                || first.equals(MediaType.ALL_VALUE)
                || first.equals(MediaType.APPLICATION_JSON_VALUE)
                || first.startsWith(MediaType.APPLICATION_JSON_VALUE + ",");
        if (!usual && !allowsJson(Collections.list(request.getHeaders(HttpHeaders.ACCEPT)))) {
            throw ProblemMapper.refusal(406, "the reply is application/json, which Accept does not allow");
        }
    }

    private static boolean allowsJson(List<String> accept) {
        try {
            List<MediaType> types = MediaType.parseMediaTypes(accept);
            return types.isEmpty() || types.stream().anyMatch(MediaType.APPLICATION_JSON::isCompatibleWith);
        } catch (InvalidMediaTypeException malformed) {
            return false;
        }
    }

    private static byte[] body(HttpServletRequest request, int maxBytes) throws IOException {
        byte[] body = BodyReader.read(request.getInputStream(), request.getContentLengthLong(), maxBytes);
        if (body.length == 0) {
            throw ProblemMapper.missingBody();
        }
        BodyReader.requireType(request.getContentType(), MediaType.APPLICATION_JSON_VALUE);
        return body;
    }
}
