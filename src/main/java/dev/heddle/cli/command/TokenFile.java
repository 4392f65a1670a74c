package dev.heddle.cli.command;

import dev.heddle.cli.terminal.InputFile;
import dev.heddle.json.Encoding;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Reads a token from a file, once or again as the file changes, which keeps the token out of {@code ps}. */
public final class TokenFile {
    private static final int MAX_BYTES = 64 * 1024;
    private static final long REREAD_NANOS = 1_000_000_000;

    private TokenFile() {}

    /** Reads the file now, and again whenever it is asked a second or more later. A bad file leaves the last token. */
    public static Supplier<String> follow(String file) {
        String first = read(file);
        // A pipe can be read only once.
        if (!Files.isRegularFile(Path.of(file))) {
            return () -> first;
        }
        return new Supplier<>() {
            private String token = first;
            private long readAtNanos = System.nanoTime();

            @Override
            public synchronized String get() {
                if (System.nanoTime() - readAtNanos >= REREAD_NANOS) {
                    readAtNanos = System.nanoTime();
                    try {
                        token = read(file);
                    } catch (RuntimeException e) {
                        LoggerFactory.getLogger(TokenFile.class).debug("Keeping the last token: {}", e.getMessage());
                    }
                }
                return token;
            }
        };
    }

    /** Returns the file's first token. A file that the server also reads may have several. */
    public static String read(String file) {
        String token = Encoding.decode(InputFile.read(file, MAX_BYTES), StandardCharsets.ISO_8859_1)
                .strip()
                .split("\\s+")[0];
        if (!token.matches("[\\w.~+/=-]+")) {
            throw new IllegalArgumentException(file + " has no token; write what `heddle token create` prints into it");
        }
        return token;
    }
}
