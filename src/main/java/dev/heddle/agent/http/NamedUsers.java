package dev.heddle.agent.http;

import dev.heddle.api.Headers;
import dev.heddle.api.ProblemException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/**
 * Hadoop's "simple" authentication on an agent's port, where callers name themselves. Hadoop's clients do so with OPTIONS
 * before each request, and expect a cookie. They do not see one as the JDK's server spells its header, so the name is
 * kept here instead, for the next request from that address to that path.
 */
public final class NamedUsers {
    private static final int MAX_ANNOUNCED = 1024;
    private static final int MAX_LENGTH = 1024;
    private static final Duration KEPT_FOR = Duration.ofSeconds(30);

    private record Announced(InetAddress from, String path, String user, long atNanos) {}

    private final Deque<Announced> announced = new ArrayDeque<>();

    NamedUsers() {}

    /** Call it once for a request. */
    public Optional<String> of(HttpCall call) {
        return given(call).or(() -> takeAnnounced(call));
    }

    synchronized void announce(HttpCall call) {
        given(call)
                .filter(user -> user.length() + call.path().length() <= MAX_LENGTH)
                .ifPresent(user -> announced.add(new Announced(call.address(), call.path(), user, System.nanoTime())));
        if (announced.size() > MAX_ANNOUNCED) {
            announced.remove();
        }
    }

    private synchronized Optional<String> takeAnnounced(HttpCall call) {
        announced.removeIf(each -> System.nanoTime() - each.atNanos() > KEPT_FOR.toNanos());
        Optional<Announced> latest = announced.stream()
                .filter(each ->
                        each.from().equals(call.address()) && each.path().equals(call.path()))
                .reduce((earlier, later) -> later);
        latest.ifPresent(announced::remove);
        return latest.map(Announced::user);
    }

    private static Optional<String> given(HttpCall call) {
        return ProblemException.checked(() -> call.query("user.name")
                .filter(name -> !name.isEmpty())
                .or(() -> call.header(Headers.USER).map(name -> Headers.unescapeName(Headers.USER, name))));
    }
}
