package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpHeaders;

/** Tells a browser's requests from a program's. A browser negotiates Kerberos by itself, for whichever page asks it to. */
public final class Browsers {
    private static final String DESTINATION = "Sec-Fetch-Dest";

    private Browsers() {}

    /** Over plain HTTP, only its name gives away the request for an image or a script. A token is never sent unasked. */
    public static boolean isBrowser(HttpServletRequest request) {
        return request.getHeader("Upgrade-Insecure-Requests") != null
                || request.getHeader(DESTINATION) != null
                || (String.valueOf(request.getHeader(HttpHeaders.USER_AGENT)).startsWith("Mozilla/")
                        && CallerResolver.bearerToken(request) == null);
    }

    /** Another origin's page may link to this server, and nothing more. Its changes are refused by their {@code Origin}. */
    static void refuseEmbedded(HttpServletRequest request) {
        String from = request.getHeader("Sec-Fetch-Site");
        if (("cross-site".equals(from) || "same-site".equals(from))
                && !("document".equals(request.getHeader(DESTINATION))
                        && request.getMethod().equals("GET"))) {
            throw ProblemException.forbidden("only this server's own pages may call it from a browser");
        }
    }
}
