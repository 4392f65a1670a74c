package dev.heddle.server.limits;

import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.AuthConfiguration;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.FilterErrorWriter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/**
 * Applies the {@link RequestLimiter} to each request. A request uses a Tomcat thread twice, to read its body and to
 * write its reply. A slow caller can prolong either, so both are counted. It comes after authentication, which
 * names the caller, and before authorization, which may read the store.
 */
@Component
@FilterRegistration(
        order = AuthConfiguration.AUTHENTICATION + 1,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.ASYNC})
record LimitsFilter(
        RequestLimiter limiter,
        ParsingMemory.Shares parsing,
        AuthSettings auth,
        LimitSettings settings,
        FilterErrorWriter refusals)
        implements Filter {
    private static final String PERMIT = RequestLimiter.Permit.class.getName();

    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) in;
        HttpServletResponse response = (HttpServletResponse) out;
        if (request.getAttribute(PERMIT) instanceof RequestLimiter.Permit permit) {
            reply(permit, request, response, chain);
        } else {
            receive(request, response, chain);
        }
    }

    private void receive(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        RequestKind requestKind = RequestKind.of(request);
        LimitKey key = LimitKey.of(request, auth.enabled());
        RequestLimiter.Permit permit;
        try {
            permit = limiter.admit(key, requestKind);
        } catch (ProblemException refused) {
            refuse(response, refused);
            return;
        }
        ParsingMemory.Reservation memory = parsing.newReservation(key);
        try {
            request.setAttribute(PERMIT, permit);
            boolean streamed = requestKind == RequestKind.TRANSFER;
            chain.doFilter(
                    streamed ? request : new MeteredRequest(request, permit, memory, settings.bodyTimeout()), response);
        } finally {
            permit.leaveThread();
            if (key.kind() != LimitKey.Kind.USER) {
                // A master's call may stay parked long after its body has been used.
                memory.leave();
            }
            RequestCompletion.of(request, () -> {
                memory.leave();
                permit.close();
            });
        }
    }

    private void reply(
            RequestLimiter.Permit permit, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            permit.takeThread();
        } catch (ProblemException refused) {
            if (request.getMethod().equals("GET") && !permit.repliesOnItsOwnThread()) {
                refuse(response, refused);
            } else {
                // The change has already been made, so the reply must not be replaced by an error.
                closeAfter(response);
                chain.doFilter(request, response);
            }
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            permit.leaveThread();
        }
    }

    private void refuse(HttpServletResponse response, ProblemException refused) throws IOException {
        closeAfter(response);
        refusals.write(response, refused.problem());
    }

    /**
     * Closes the connection after a reply on an uncounted thread. One reply fits in the socket's buffer, but a series
     * of unread ones would block the thread.
     */
    static void closeAfter(HttpServletResponse response) {
        response.setHeader(HttpHeaders.CONNECTION, "close");
    }
}
