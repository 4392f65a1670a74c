package dev.heddle.server.auth;

import dev.heddle.api.Headers;
import dev.heddle.gss.SpnegoSessions;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Hadoop's "simple" authentication, for when ours is off: callers name themselves, and a cookie remembers the name. */
public final class PseudoLogin {
    private static final String PARAMETER = "user.name=";
    private static final String COOKIE = SpnegoSessions.COOKIE;

    private PseudoLogin() {}

    /**
     * The caller's name, escaped as in {@link Headers#USER}. The query is parsed here, since Tomcat would read the body
     * of a POST to find a parameter.
     */
    public static String user(HttpServletRequest request, HttpServletResponse response, String anonymous) {
        String named = field(request.getQueryString(), PARAMETER);
        if (named != null) {
            String name = URLEncoder.encode(named, StandardCharsets.UTF_8);
            response.addHeader(
                    HttpHeaders.SET_COOKIE, COOKIE + "=\"u=" + name + "&t=simple\"; Path=/; HttpOnly; SameSite=Strict");
            return Headers.escapeName(named);
        }
        return Optional.ofNullable(request.getHeader(Headers.USER))
                .or(() -> remembered(request).map(Headers::escapeName))
                .orElseGet(() -> Headers.escapeName(anonymous));
    }

    static Optional<String> remembered(HttpServletRequest request) {
        return cookies(request)
                .flatMap(cookie -> Stream.ofNullable(field(cookie, "u=")))
                .findFirst();
    }

    /** The values of Hadoop's cookie, without their quotes. */
    static Stream<String> cookies(HttpServletRequest request) {
        return Stream.ofNullable(request.getCookies())
                .flatMap(Arrays::stream)
                .filter(cookie -> cookie.getName().equals(COOKIE))
                .map(cookie -> cookie.getValue().replace("\"", ""));
    }

    private static @Nullable String field(@Nullable String pairs, String prefix) {
        return Arrays.stream(Objects.requireNonNullElse(pairs, "").split("&"))
                .filter(pair -> pair.startsWith(prefix) && pair.length() > prefix.length())
                .map(pair -> decoded(pair.substring(prefix.length())))
                .findFirst()
                .orElse(null);
    }

    /** Malformed text is returned as it is, and the check of the user's name deals with it. */
    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            return text;
        }
    }
}
