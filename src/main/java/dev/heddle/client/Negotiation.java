package dev.heddle.client;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** Answers a server that asks for Kerberos, and keeps the session that each server gives. Thread-safe. */
final class Negotiation {
    private static final String AUTHORIZATION = "Authorization";
    private static final String COOKIE = "hadoop.auth=";

    interface Sender {
        HttpReply send(ApiRequest request) throws IOException;
    }

    private final Supplier<? extends @Nullable Subject> subject;
    private final Map<URI, String> sessions = new ConcurrentHashMap<>();

    /** @param subject gives null for the ticket that {@code kinit} left */
    Negotiation(Supplier<? extends @Nullable Subject> subject) {
        this.subject = subject;
    }

    HttpReply exchange(URI server, ApiRequest request, Sender sender) throws IOException {
        if (request.headers().containsKey(AUTHORIZATION)) {
            return sender.send(request);
        }
        try {
            HttpReply reply = sender.send(inSession(server, request));
            if (!asksForTicket(reply)) {
                return reply;
            }
        } catch (SocketException | SSLException broken) {
            // A server that refuses a large body hangs up before its answer can be read.
            if (request.content() == null
                    || broken instanceof ConnectException
                    || broken instanceof SSLHandshakeException
                    || !asksForTicket(sender.send(inSession(server, ApiRequest.get("whoami"))))) {
                throw broken;
            }
        }
        sessions.remove(server);
        HttpReply reply = sender.send(
                request.header(AUTHORIZATION, "Negotiate " + KerberosLogin.tokenFor(server, subject.get())));
        reply.headers("Set-Cookie")
                .filter(cookie -> cookie.startsWith(COOKIE))
                .forEach(cookie -> sessions.put(server, cookie.split(";", 2)[0]));
        return reply;
    }

    private ApiRequest inSession(URI server, ApiRequest request) {
        String session = sessions.get(server);
        return session == null ? request : request.header("Cookie", session);
    }

    private static boolean asksForTicket(HttpReply reply) {
        return reply.status() == 401 && reply.headers("WWW-Authenticate").anyMatch("Negotiate"::equalsIgnoreCase);
    }
}
