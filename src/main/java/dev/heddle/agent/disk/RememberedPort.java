package dev.heddle.agent.disk;

import java.io.IOException;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.LoggerFactory;

/**
 * A port that others have been told of, and that is therefore kept across restarts.
 *
 * @param costOfChange a sentence for the log
 */
public record RememberedPort(Path file, String costOfChange) {
    /**
     * Binds {@code chosen}; if that is 0, the port used last or else a free one. Returns the port.
     *
     * @param binder binds a port, and returns the one that it got
     * @throws SocketException if it cannot bind
     */
    public int bind(int chosen, IOFunction<Integer, Integer> binder) throws IOException {
        int last = SafeFiles.readLine(file)
                .filter(text -> text.matches("\\d{1,5}"))
                .map(Integer::valueOf)
                .filter(number -> number <= 65_535)
                .orElse(0);
        int port;
        try {
            port = binder.apply(chosen == 0 ? last : chosen);
        } catch (SocketException e) {
            if (chosen != 0 || last == 0) {
                throw e;
            }
            port = binder.apply(0);
            LoggerFactory.getLogger(RememberedPort.class).warn("The last port, {}, is taken. {}", last, costOfChange);
        }
        if (port != last) {
            SafeFiles.replace(file, (port + "\n").getBytes(StandardCharsets.UTF_8));
        }
        return port;
    }
}
