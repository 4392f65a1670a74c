package dev.heddle.server.auth;

import dev.heddle.api.Headers;
import dev.heddle.api.Identity;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hadoop's proxy users over HTTP: a gateway names the user for whom it calls, in {@code doAs} or {@link Headers#DO_AS}. */
record Gateways(SiteUsers users) {
    private static final String PARAMETER = "doAs=";

    /** The caller of a request whose sender has proved its name. */
    Caller proven(Logins.Login login, HttpServletRequest request) {
        return actedFor(login.caller(), request, wanted -> {
            if (login.delegated()) {
                throw ProblemException.forbidden("the holder of a delegation token cannot act for " + wanted);
            }
            if (users.hadoop() == null) {
                throw ProblemException.forbidden(login.caller().user() + " cannot act for " + wanted
                        + ", since only hadoop.proxyuser.* allows that, and this server has no --yarn-conf");
            }
            String user = authorized(login.caller(), wanted, request);
            return users.proven().isKerberized()
                    ? users.proven().user(user, users.groupsOf(user))
                    : new Caller(user, users.groupsOf(user), false);
        });
    }

    /** The same where names are believed. Without a site any gateway is, since it could as well give the user's name. */
    Caller believed(Caller sender, HttpServletRequest request, Function<String, Caller> named) {
        return actedFor(sender, request, wanted -> named.apply(authorized(sender, wanted, request)));
    }

    private static Caller actedFor(Caller sender, HttpServletRequest request, Function<String, Caller> allowed) {
        String wanted = ProblemException.checked(() -> wanted(request));
        if (wanted == null || wanted.equals(sender.user())) {
            return sender;
        }
        // So that the audit log names whoever is refused.
        request.setAttribute(CallerResolver.ATTRIBUTE, sender);
        if (sender.role() != Role.USER && sender.role() != Role.ADMIN) {
            throw ProblemException.forbidden(
                    sender.user() + " has the role " + sender.role() + ", and cannot act for " + wanted);
        }
        return allowed.apply(wanted).via(sender.user());
    }

    private String authorized(Caller gateway, String user, HttpServletRequest request) {
        HadoopSecurity hadoop = users.hadoop();
        String name = hadoop == null ? user : hadoop.authorizeProxy(gateway.user(), user, request.getRemoteAddr());
        return ProblemException.checked(() -> Identity.checkUser("doAs", name));
    }

    /**
     * Two names are refused, since a gateway may add its own to a query that its user wrote. The query is parsed here, as
     * Tomcat would read the body of a POST to find a parameter.
     */
    private static @Nullable String wanted(HttpServletRequest request) {
        String header = request.getHeader(Headers.DO_AS);
        String query = request.getQueryString();
        if (header == null && query == null) {
            return null;
        }
        List<String> names = new ArrayList<>();
        if (header != null) {
            Collections.list(request.getHeaders(Headers.DO_AS))
                    .forEach(name -> names.add(Headers.unescapeName(Headers.DO_AS, name)));
        }
        for (String pair : query == null ? new String[0] : query.split("&", -1)) {
            if (pair.regionMatches(true, 0, PARAMETER, 0, PARAMETER.length())) {
                names.add(URLDecoder.decode(pair.substring(PARAMETER.length()), StandardCharsets.UTF_8));
            }
        }
        if (names.stream().distinct().count() > 1) {
            throw new IllegalArgumentException("doAs names more than one user");
        }
        return names.isEmpty() ? null : Identity.checkUser("doAs", names.get(0));
    }
}
