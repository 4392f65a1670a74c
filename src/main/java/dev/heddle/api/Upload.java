package dev.heddle.api;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A file that the server keeps for containers to fetch.
 *
 * @param source what a {@link FileSpec} calls it
 */
public record Upload(String source, long size, String sha256) {
    public static final String SCHEME = "heddle:";

    private static final Pattern SHA256 = Pattern.compile("[0-9a-f]{64}");

    @Internal
    public static Upload of(String sha256, long size) {
        return new Upload(SCHEME + sha256, size, sha256);
    }

    @Internal
    public static boolean isDigest(String text) {
        return SHA256.matcher(text).matches();
    }

    /** The digest that a source names, if it is a well-formed name of an upload. */
    @Internal
    public static Optional<String> digestIn(String source) {
        return source.startsWith(SCHEME)
                ? Optional.of(source.substring(SCHEME.length())).filter(Upload::isDigest)
                : Optional.empty();
    }

    /** Whether a source is a path that means something only where the spec was written, and so must be uploaded. */
    @Internal
    public static boolean isNeededFor(String source) {
        return !source.startsWith("/") && !source.matches("(?s)[A-Za-z][A-Za-z0-9+.-]*:.*");
    }
}
