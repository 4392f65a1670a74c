package dev.heddle.api;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A check that a node repeats while a container runs: a connection to a port, a GET there, or a command.
 *
 * @param port the name of one of the launch's ports; its only one if null
 * @param path what to GET, which must be answered with 2xx or 3xx; if null, a connection is enough
 * @param command runs in the container, and must exit with 0
 * @param failures how many checks in a row must fail, once one has passed, for the container to be stopped
 * @param startup how long the container has to pass its first check
 */
public record HealthCheck(
        @Nullable String port,
        @Nullable String path,
        @Nullable Command command,
        Duration interval,
        Duration timeout,
        Integer failures,
        Duration startup) {
    private static final Pattern PATH = Pattern.compile("/[!-~]{0,2047}");
    private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
    private static final int MAX_COMMAND_BYTES = 16 << 10;

    public HealthCheck {
        interval = Objects.requireNonNullElse(interval, Duration.ofSeconds(10));
        timeout = Objects.requireNonNullElse(timeout, Duration.ofSeconds(5));
        failures = Objects.requireNonNullElse(failures, 3);
        startup = Objects.requireNonNullElse(startup, Duration.ofMinutes(10));
        if (Stream.of(interval, timeout, startup).anyMatch(time -> time.compareTo(MIN_INTERVAL) < 0)) {
            throw new IllegalArgumentException("interval, timeout and startup must each be 100ms or longer");
        }
        Checks.range("failures", failures, 1, 1000);
        if (path != null && !PATH.matcher(path).matches()) {
            throw new IllegalArgumentException(
                    "path is " + Checks.quote(path) + "; write it like /healthz, percent-encoded as in a URL");
        }
        if (command != null && (port != null || path != null)) {
            throw new IllegalArgumentException("a check has a command, or else a port and a path; remove one kind");
        }
        if (command != null && Footprint.of(command.script()) + Footprint.of(command.argv()) > MAX_COMMAND_BYTES) {
            throw new IllegalArgumentException("command takes over 16 KiB; put it in a file");
        }
    }

    /** With the default times. */
    public static HealthCheck ofPort(@Nullable String port, @Nullable String path) {
        return of(port, path, null);
    }

    /** With the default times. */
    public static HealthCheck ofCommand(Command command) {
        return of(null, null, command);
    }

    @SuppressWarnings("NullAway") // The constructor puts the defaults in place of nulls.
    private static HealthCheck of(@Nullable String port, @Nullable String path, @Nullable Command command) {
        return new HealthCheck(port, path, command, null, null, null, null);
    }

    /** This check with its port named, which must be among those of its launch. */
    HealthCheck among(List<String> ports) {
        if (command != null || (port != null && ports.contains(port))) {
            return this;
        }
        if (port == null && ports.size() == 1) {
            return new HealthCheck(ports.get(0), path, null, interval, timeout, failures, startup);
        }
        throw new IllegalArgumentException(
                ports.isEmpty()
                        ? "health checks a port, but there are no ports; add one, or give health a command"
                        : "health.port must be one of the ports, which are " + String.join(", ", ports));
    }
}
