package dev.heddle.agent.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Headers;
import dev.heddle.api.ProblemException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hadoop's "simple" authentication on an agent's port: callers name themselves, and a cookie remembers the name. */
public final class NamedUser {
    private static final String PARAMETER = "user.name";
    private static final Pattern COOKIE = Pattern.compile("(?:^|[; ])hadoop\\.auth=\"?u=([^&;\"]+)");

    private NamedUser() {}

    public static Optional<String> of(HttpCall call) {
        return ProblemException.checked(() -> inQuery(call)
                .or(() -> call.header(Headers.USER).map(name -> Headers.unescapeName(Headers.USER, name)))
                .or(() -> call.header("Cookie").flatMap(NamedUser::inCookies)));
    }

    /** Hadoop's clients give their name once, with OPTIONS, and then send this cookie. */
    static void remember(HttpCall call) {
        ProblemException.checked(() -> inQuery(call))
                .ifPresent(name -> call.setHeader(
                        "Set-Cookie",
                        "hadoop.auth=\"u=" + URLEncoder.encode(name, UTF_8)
                                + "&t=simple\"; Path=/; HttpOnly; SameSite=Strict"));
    }

    private static Optional<String> inQuery(HttpCall call) {
        return call.query(PARAMETER).filter(name -> !name.isEmpty());
    }

    private static Optional<String> inCookies(String cookies) {
        Matcher found = COOKIE.matcher(cookies);
        return found.find() ? Optional.of(URLDecoder.decode(found.group(1), UTF_8)) : Optional.empty();
    }
}
