package dev.heddle.agent.aggregation;

import dev.heddle.agent.disk.MeteredPattern;
import dev.heddle.api.AppId;
import dev.heddle.api.YarnOptions;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses logs by an application's patterns, which as in YARN may match any part of a name. One that is malformed or too
 * slow counts as not given, so that it loses no log.
 */
final class LogPatterns {
    private static final Logger LOG = LoggerFactory.getLogger(LogPatterns.class);
    private static final YarnOptions.LogAggregation NONE =
            new YarnOptions.LogAggregation(null, null, null, null, null, null);

    private final AppId app;
    private final boolean rolls;
    private final Predicate<String> atEnd;
    private final Predicate<String> whileRunning;

    LogPatterns(AppId app, YarnOptions options) {
        YarnOptions.LogAggregation given = Objects.requireNonNullElse(options.logAggregation(), NONE);
        this.app = app;
        this.rolls = given.rolledInclude() != null && !given.rolledInclude().isEmpty();
        this.atEnd = finding(given.include(), true)
                .and(finding(given.exclude(), false).negate());
        this.whileRunning = finding(given.rolledInclude(), true)
                .and(finding(given.rolledExclude(), false).negate());
    }

    /** Whether the application asks for its logs while it runs. */
    boolean rolls() {
        return rolls;
    }

    /** A log that rolls is written to its end, whatever the other patterns say. */
    boolean selects(String name, boolean rolling, boolean containerEnded) {
        return (rolling && whileRunning.test(name)) || (containerEnded && atEnd.test(name));
    }

    private Predicate<String> finding(@Nullable String text, boolean otherwise) {
        if (text == null || text.isEmpty()) {
            return name -> otherwise;
        }
        try {
            MeteredPattern pattern = new MeteredPattern(text);
            return name -> pattern.finds(name).orElse(otherwise);
        } catch (PatternSyntaxException e) {
            LOG.warn("Ignoring a malformed pattern for the logs of {}: {}", app, e.getDescription());
            return name -> otherwise;
        }
    }
}
