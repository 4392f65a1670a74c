package dev.heddle.agent.yarnrest;

import dev.heddle.agent.container.ContainerStatuses;
import dev.heddle.agent.http.AgentServer;
import dev.heddle.agent.http.HttpCall;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;

/**
 * A NodeManager's pages of container logs, to which Spark and MapReduce link. What the agent may not show, or no longer
 * has, it leaves to the server, which knows who may read it.
 *
 * @param server the one that the agent now talks to
 */
public record ContainerLogPages(Supplier<URI> server, LocalLogs logs, ContainerStatuses statuses, LogAccess access) {
    private static final String ROOT = "/node/containerlogs/";
    private static final long DEFAULT_START = -4096;

    /** The user in the path is only a part of YARN's URL, and grants nothing. */
    public void addTo(AgentServer agent) {
        agent.route("GET", ROOT + "{id}", this::list);
        agent.route("GET", ROOT + "{id}/{user}", this::list);
        agent.route("GET", ROOT + "{id}/{user}/{name}", this::read);
    }

    private void list(HttpCall call) throws IOException {
        ContainerId id = call.containerId();
        if (!isHere(id) || !access.readableBy(call).test(id.app())) {
            leadToServer(call, id, "");
            return;
        }
        StringBuilder page = new StringBuilder(head(id.toString()));
        for (String name : logs.names(id)) {
            page.append("<p><a href=\"%s?start=%d\">%s : Total file length is %d bytes.</a>\n"
                    .formatted(path(id, name), DEFAULT_START, escaped(name), logs.size(id, name)));
        }
        reply(call, out -> out.write(page.toString().getBytes(StandardCharsets.UTF_8)));
    }

    private void read(HttpCall call) throws IOException {
        ContainerId id = call.containerId();
        String name = call.path("name");
        boolean allowed = isHere(id) && access.readableBy(call).test(id.app());
        Optional<LogView> found = allowed ? logs.open(id, name) : Optional.empty();
        try (LogView log = found.orElseGet(LogView::empty)) {
            if (found.isEmpty() && !(allowed && isHere(id))) {
                leadToServer(call, id, name);
                return;
            }
            if (found.isEmpty() && !LogView.STANDARD.contains(name)) {
                throw ProblemException.notFound(id + " has no log named " + name);
            }
            long start = offset(call, "start", DEFAULT_START, log.size());
            long end = offset(call, "end", log.size(), log.size());
            if (start > end) {
                throw ProblemException.invalid("start is at byte " + start + ", which is after end, at " + end);
            }
            String part = end - start == log.size()
                    ? ""
                    : "<p>Showing %d of %d bytes. <a href=\"%s?start=0\">Show all</a></p>\n"
                            .formatted(end - start, log.size(), path(id, name));
            reply(call, out -> {
                out.write((head(name + " of " + id) + part + "<pre>").getBytes(StandardCharsets.UTF_8));
                LocalLogs.copy(log, start, end, escaping(out));
                out.write("</pre>\n".getBytes(StandardCharsets.UTF_8));
            });
        }
    }

    private boolean isHere(ContainerId id) {
        return statuses.isLive(id) || logs.has(id);
    }

    private void leadToServer(HttpCall call, ContainerId id, String name) throws IOException {
        boolean browser = call.header("Upgrade-Insecure-Requests").isPresent();
        String path = browser
                ? "/cluster/container/" + id + "?log=" + encoded(name)
                : AgentServer.API + "/containers/" + id + "/logs" + (name.isEmpty() ? "" : "/" + encoded(name));
        call.setHeader("Location", server.get() + path);
        call.reply(302, "text/plain", new byte[0]);
    }

    /** A negative one counts from the end. */
    private static long offset(HttpCall call, String name, long otherwise, long size) {
        String text = call.query(name).filter(given -> !given.isEmpty()).orElse(Long.toString(otherwise));
        if (!text.matches("-?\\d{1,18}")) {
            throw ProblemException.invalid(
                    name + " is \"" + text + "\"; it must be a byte's offset, negative from the end");
        }
        long offset = Long.parseLong(text);
        return offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    }

    private static void reply(HttpCall call, IOConsumer<OutputStream> body) throws IOException {
        call.setHeader("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
        call.replyWhileRead("text/html;charset=utf-8", body);
    }

    private static String head(String title) {
        return "<!doctype html><title>%1$s</title><h1>%1$s</h1>\n".formatted(escaped(title));
    }

    private static String path(ContainerId id, String name) {
        return ROOT + id + "/-/" + encoded(name);
    }

    private static String encoded(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    /** Latin-1 keeps each byte as it is, so a character that two writes share stays whole. */
    private static OutputStream escaping(OutputStream out) {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                String text = new String(bytes, from, length, StandardCharsets.ISO_8859_1);
                out.write(escaped(text).getBytes(StandardCharsets.ISO_8859_1));
            }
        };
    }
}
