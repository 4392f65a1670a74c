package dev.heddle.token;

import java.util.List;

/**
 * What Hadoop's token takes from one of Heddle's that this server has just made. Within the server its text can stand in
 * for Heddle's token, which then need not be signed.
 */
public record TokenTerms(int keyId, long expiresAtMs) {
    /** No signed token begins with it. */
    private static final char MARK = '!';

    /** Reads a {@link #text}, a {@link ContainerToken} or a {@link NodeToken}. It checks no signature. */
    public static TokenTerms in(String token) {
        if (token.charAt(0) != MARK) {
            // The kind, the key's id, the epoch and the expiry.
            List<String> lines = TokenText.lines(token.substring(0, token.indexOf('.')));
            return new TokenTerms(Integer.parseInt(lines.get(1)), Long.parseLong(lines.get(3)));
        }
        int second = token.lastIndexOf(MARK);
        return new TokenTerms(
                Integer.parseInt(token, 1, second, 10), Long.parseLong(token, second + 1, token.length(), 10));
    }

    public String text() {
        return "" + MARK + keyId + MARK + expiresAtMs;
    }
}
