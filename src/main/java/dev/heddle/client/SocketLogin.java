package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.NodeLogin;
import dev.heddle.api.NodeSession;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.URI;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.RequestContent;
import org.jspecify.annotations.Nullable;

/**
 * A node's login on one connection. Each connection has its own, since any account can take a server's port while it is
 * down, and a node runs what the other end tells it to.
 */
final class SocketLogin {
    private static final int MAX_REPLY_BYTES = 64 << 10;

    private @Nullable String token;
    private long sinceNanos;

    /** The header's value, after a login if one is due. Throws unless the other end has proved to be the server. */
    String authorization(NodeTickets tickets, HttpSocket socket, URI api) throws IOException, HttpException {
        String known = token;
        if (known == null || System.nanoTime() - sinceNanos > NodeSession.LIFE.toNanos()) {
            sinceNanos = System.nanoTime();
            known = logIn(tickets, socket, api);
            token = known;
        }
        return "Bearer " + known;
    }

    private static String logIn(NodeTickets tickets, HttpSocket socket, URI api) throws IOException, HttpException {
        URI url = URI.create(api + "/nodes/login");
        NodeTickets.Handshake handshake = tickets.begin(url.toURL().getHost());
        ClassicHttpRequest message = new BasicClassicHttpRequest("POST", null, null, socket.target(url));
        message.setHeader("Host", url.getRawAuthority());
        message.setEntity(new ByteArrayEntity(
                Json.text(new NodeLogin(handshake.ticket())).getBytes(UTF_8), ContentType.APPLICATION_JSON));
        HttpCoreContext context = HttpCoreContext.create();
        RequestContent.INSTANCE.process(message, message.getEntity(), context);
        ClassicHttpResponse response = new HttpRequestExecutor().execute(message, socket.http(), context);
        byte[] body = response.getEntity() == null
                ? new byte[0]
                : response.getEntity().getContent().readNBytes(MAX_REPLY_BYTES);
        HttpReply reply = new HttpReply(url, response, body, false);
        // A refusal proves nothing, so it must not pass for the server's answer to the call that follows.
        if (reply.status() != 200) {
            throw new IOException(
                    reply.status() == 307
                            ? "it is a standby"
                            : "it refuses this node's login: " + reply.refusal().getMessage());
        }
        NodeSession session;
        try {
            session = reply.as(NodeSession.class);
        } catch (UnreachableException e) {
            throw new IOException(e.getMessage(), e);
        }
        handshake.verify(session.proof());
        return session.token();
    }
}
