package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A file that is put in a container's working folder before it starts.
 *
 * @param name its path there; by default the last part of {@code source}
 * @param sha256 if given, the download must have this digest, in hexadecimal
 * @param executable whether a plain file may be run; the files of an archive have their own modes
 * @param pattern for {@link Type#PATTERN}, a regular expression for the whole names of the entries; all if null
 * @param version any text that changes when the source does, so that no node serves an older copy from its cache
 * @param shared whether the container gets a link to the node's read-only copy, and no writable copy of its own
 */
public record FileSpec(
        String source,
        String name,
        Type type,
        Visibility visibility,
        @Nullable String sha256,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean executable,
        @Nullable String pattern,
        @Nullable String version,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean shared) {
    private static final Pattern SHA256 = Pattern.compile("\\p{XDigit}{64}");

    public enum Type {
        @JsonProperty("file")
        FILE,
        /** Unpacked into a folder of that name. */
        @JsonProperty("archive")
        ARCHIVE,
        /** A jar or zip that becomes a folder of that name, with the entries that match and the jar itself. */
        @JsonProperty("pattern")
        PATTERN
    }

    /** Who shares one cached copy on a node. */
    public enum Visibility {
        @JsonProperty("public")
        PUBLIC,
        @JsonProperty("private")
        PRIVATE,
        @JsonProperty("application")
        APPLICATION
    }

    @Internal
    public FileSpec {
        if (Checks.required("source", source).isBlank() || (source.length() > 8192 && StoredValues.limitsApply())) {
            throw new IllegalArgumentException("source must have 1 to 8192 characters");
        }
        name = Objects.requireNonNullElse(name, lastPart(source));
        Checks.relativePath("name", name);
        type = Objects.requireNonNullElse(type, Type.FILE);
        visibility = Objects.requireNonNullElse(visibility, Visibility.APPLICATION);
        if (sha256 != null) {
            if (!SHA256.matcher(sha256).matches()) {
                throw new IllegalArgumentException("sha256 is " + Checks.quote(sha256) + "; it must be 64 hex digits");
            }
            sha256 = sha256.toLowerCase(Locale.ROOT);
        }
        checkPattern(type, pattern);
        Checks.name("version", version);
    }

    public FileSpec(
            String source,
            String name,
            Type type,
            Visibility visibility,
            @Nullable String sha256,
            boolean executable,
            @Nullable String pattern,
            @Nullable String version) {
        this(source, name, type, visibility, sha256, executable, pattern, version, false);
    }

    public FileSpec(
            String source, String name, Type type, Visibility visibility, @Nullable String sha256, boolean executable) {
        this(source, name, type, visibility, sha256, executable, null, null);
    }

    public FileSpec(String source, String name, Type type, Visibility visibility, @Nullable String sha256) {
        this(source, name, type, visibility, sha256, false);
    }

    /** A plain file under its own name. In JSON, the source alone may stand for this. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static FileSpec of(String source) {
        return of(source, lastPart(source), Type.FILE);
    }

    public static FileSpec of(String source, String name, Type type) {
        return new FileSpec(source, name, type, Visibility.APPLICATION, null);
    }

    /** This file as a {@link Type#PATTERN}. */
    public FileSpec withPattern(@Nullable String pattern) {
        return new FileSpec(source, name, Type.PATTERN, visibility, sha256, executable, pattern, version, shared);
    }

    public FileSpec withVersion(String version) {
        return new FileSpec(source, name, type, visibility, sha256, executable, pattern, version, shared);
    }

    public FileSpec withShared(boolean shared) {
        return new FileSpec(source, name, type, visibility, sha256, executable, pattern, version, shared);
    }

    /** Without the user, password and query of its URL. */
    FileSpec redacted() {
        return from(Redaction.ofUrl(source));
    }

    FileSpec from(String other) {
        return new FileSpec(other, name, type, visibility, sha256, executable, pattern, version, shared);
    }

    @Override
    public String toString() {
        return "FileSpec[" + Redaction.ofUrl(source) + " as " + name + "]";
    }

    private static void checkPattern(Type type, @Nullable String pattern) {
        if (pattern == null) {
            return;
        }
        if (type != Type.PATTERN) {
            throw new IllegalArgumentException("pattern is only for a file whose type is pattern");
        }
        Checks.range("the length of pattern", pattern.length(), 0, 4096);
        try {
            Pattern.compile(pattern);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "pattern is " + Checks.quote(pattern) + ", which is not a regular expression: "
                            + e.getDescription(),
                    e);
        }
    }

    private static String lastPart(String source) {
        String path = source.contains(":/") ? source.split("[?#]", 2)[0].replaceFirst("://[^/]*@", "://") : source;
        path = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
