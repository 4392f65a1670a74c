package dev.heddle.api;

import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Asks for a spec to be submitted again and again.
 *
 * @param name unique among its owner's schedules
 * @param cron minute, hour, day of month, month and day of week, like {@code 0 2 * * *}
 * @param zone the time zone that {@code cron} is read in, like {@code Europe/Berlin}; UTC if null
 * @param overlap whether a tick submits while the last application is still live
 */
public record ScheduleSpec(String name, String cron, String zone, boolean overlap, AppSpec spec) {
    /** A name is part of a path. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");

    public ScheduleSpec {
        if (!isName(Checks.required("name", name))) {
            throw new IllegalArgumentException("name is " + Checks.quote(name)
                    + "; use up to 64 ASCII letters, digits and . _ -, starting with a letter or digit");
        }
        cron = Checks.required("cron", cron).strip().replaceAll("\\s+", " ");
        Checks.name("cron", cron);
        zone = Objects.requireNonNullElse(zone, "UTC");
        Checks.name("zone", zone);
        Checks.required("spec", spec);
        if (spec.id() != null || spec.unmanaged()) {
            throw new IllegalArgumentException(
                    "a schedule's spec is submitted many times, so it cannot have id or unmanaged");
        }
    }

    @Internal
    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }
}
