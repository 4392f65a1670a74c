package dev.heddle.token;

import dev.heddle.api.ProblemException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;

/** Signs and verifies the format of all tokens: lines of text, starting with the kind and the key's id. */
final class TokenText {
    private static final int MAX_LENGTH = 16 * 1024;

    private TokenText() {}

    static String sign(Signer signer, String kind, Object... fields) {
        StringBuilder lines = new StringBuilder(kind).append('\n').append(signer.keyId());
        for (Object field : fields) {
            lines.append('\n').append(field);
        }
        String payload = Signer.encode(lines.toString().getBytes(StandardCharsets.UTF_8));
        return payload + "." + signer.signature(payload);
    }

    /** Checks the signature, and only then lets {@code reader} see the fields that follow the key's id. */
    static <T> T verify(String token, Keys keys, String kind, Function<List<String>, T> reader) {
        int dot = token.indexOf('.');
        if (dot < 0 || token.length() > MAX_LENGTH) {
            throw refused(kind, "is malformed");
        }
        String payload = token.substring(0, dot);
        try {
            List<String> lines = lines(payload);
            if (!lines.get(0).equals(kind)) {
                throw refused(kind, "is a token of another kind");
            }
            Signer signer = keys.find(Integer.parseInt(lines.get(1)));
            if (signer == null) {
                throw refused(kind, "is signed with a key that is unknown or retired");
            }
            byte[] expected = signer.signature(payload).getBytes(StandardCharsets.UTF_8);
            if (!MessageDigest.isEqual(expected, token.substring(dot + 1).getBytes(StandardCharsets.UTF_8))) {
                throw refused(kind, "has a wrong signature; it is damaged, or meant for another node or cluster");
            }
            return reader.apply(lines.subList(2, lines.size()));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw refused(kind, "is malformed");
        }
    }

    static List<String> lines(String payload) {
        return List.of(new String(Base64.getUrlDecoder().decode(payload), StandardCharsets.UTF_8).split("\n", -1));
    }

    static long unexpired(String kind, String expiresAtMs, long nowMs) {
        long expiry = Long.parseLong(expiresAtMs);
        if (nowMs >= expiry) {
            throw refused(kind, "expired at " + Instant.ofEpochMilli(expiry));
        }
        return expiry;
    }

    private static ProblemException refused(String kind, String why) {
        return ProblemException.unauthenticated("the " + kind + " token " + why);
    }
}
