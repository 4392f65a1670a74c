package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What a container's command reads as its standard input. Give one of the two.
 *
 * @param file a path in the working folder, usually the name of one of the launch's files
 * @param stream what a caller attaches to it while it runs
 */
public record Stdin(@Nullable String file, @Nullable Kind stream) {
    public static final Stdin PIPE = new Stdin(null, Kind.PIPE);
    public static final Stdin TERMINAL = new Stdin(null, Kind.TERMINAL);

    @Internal
    public static final Stdin GONE = new Stdin(null, Kind.GONE);

    public enum Kind {
        /** A pipe, which ends only when a caller says that it has sent everything. */
        @JsonProperty("pipe")
        PIPE,
        /** A terminal, which also takes the output. The command starts when a caller attaches. */
        @JsonProperty("terminal")
        TERMINAL,
        /** In a rerun, what has become of the other two. A task that reads is stopped as {@code STDIN_LOST}. */
        @JsonProperty("gone")
        GONE
    }

    public Stdin {
        if ((file == null) == (stream == null)) {
            throw new IllegalArgumentException("stdin needs either file or stream");
        }
        if (file != null) {
            Checks.relativePath("stdin.file", file);
        }
    }

    public static Stdin ofFile(String path) {
        return new Stdin(path, null);
    }
}
