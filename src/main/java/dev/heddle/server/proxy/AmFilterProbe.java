package dev.heddle.server.proxy;

import dev.heddle.api.Headers;
import dev.heddle.api.Problem;
import dev.heddle.server.auth.FilterErrorWriter;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.rest.ProblemWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.springframework.http.HttpHeaders;

/**
 * The response to a master's {@code AmIpFilter}, which chooses among several servers by fetching {@code /proxy/APP} with
 * no credentials. Without Kerberos it takes a server that refuses it for a dead one, and answers its visitor with 500. So
 * in place of a refusal it is sent to the console, as a browser is, which shows nothing of the application.
 */
final class AmFilterProbe extends HttpServletResponseWrapper implements ProblemWriter {
    private final ProxyPath page;
    private final HttpServletRequest request;
    private final FilterErrorWriter refusals;

    AmFilterProbe(
            ProxyPath page, HttpServletRequest request, HttpServletResponse response, FilterErrorWriter refusals) {
        super(response);
        this.page = page;
        this.request = request;
        this.refusals = refusals;
    }

    /** The filter calls with {@code HttpURLConnection}. Unlike a tracking URL, its URL has no slash at the end. */
    static boolean matches(ProxyPath page, HttpServletRequest request) {
        return page.rest().isEmpty()
                && page.query() == null
                && String.valueOf(request.getHeader(HttpHeaders.USER_AGENT)).contains("Java/")
                && request.getHeader(HttpHeaders.AUTHORIZATION) == null
                && request.getHeader(Headers.USER) == null;
    }

    @Override
    public void write(Problem problem) throws IOException {
        if (problem.status() == SC_FORBIDDEN
                || (problem.status() == SC_UNAUTHORIZED && !Spnego.wasChallenged(request))) {
            sendRedirect(ProxyOrigin.consoleEntrance(page));
        } else {
            refusals.write((HttpServletResponse) getResponse(), problem);
        }
    }
}
