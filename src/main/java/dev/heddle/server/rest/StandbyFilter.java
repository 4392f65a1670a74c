package dev.heddle.server.rest;

import dev.heddle.api.Problem;
import dev.heddle.server.failover.Leadership;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** Redirects a standby's callers to the leader. It runs before authentication, since a standby has no keys. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
record StandbyFilter(Leadership leadership) implements Filter {
    /** YARN's clients ask each server here whether it leads. */
    private static final Set<String> OWN_STATE = Set.of("/ws/v1/cluster", "/ws/v1/cluster/info", "/isActive");

    private boolean passes(HttpServletRequest request) {
        return leadership.leads()
                || isConsoleToServe(request.getServletPath())
                || OWN_STATE.contains(request.getServletPath())
                || Stream.of("/actuator", "/v3/api-docs", "/swagger-ui").anyMatch(request.getServletPath()::startsWith);
    }

    /** If there is no leader to redirect to, the console is served here. It reports that, and keeps trying. */
    private boolean isConsoleToServe(String path) {
        return path.startsWith(ConsoleFiles.PREFIX) || (path.equals("/") && leadership.otherLeader() == null);
    }

    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
            throws ServletException, IOException {
        HttpServletRequest request = (HttpServletRequest) in;
        HttpServletResponse response = (HttpServletResponse) out;
        if (passes(request)) {
            chain.doFilter(request, response);
            return;
        }
        // Behind a TCP load balancer, the caller's next try can then reach another server.
        response.setHeader(HttpHeaders.CONNECTION, "close");
        String leader = leadership.otherLeader();
        if (leader == null) {
            ProblemMapper.write(
                    response,
                    Problem.of(503, Problem.STANDBY, "this server is a standby, and knows of no leader; try again"));
            return;
        }
        String query = request.getQueryString();
        response.setHeader(HttpHeaders.LOCATION, leader + request.getRequestURI() + (query == null ? "" : "?" + query));
        ProblemMapper.write(
                response, Problem.of(307, Problem.STANDBY, "this server is a standby; the leader is " + leader));
    }
}
