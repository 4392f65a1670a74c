package dev.heddle.api;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for the names in a launch's {@code ports}. */
@Internal
public final class PortNames {
    private static final int MAX_PORTS = 16;
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");

    private PortNames() {}

    /** The variable that holds the port's number. */
    public static String variable(String name) {
        return Env.PORT_PREFIX + name.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    static List<String> checked(@Nullable List<String> given) {
        List<String> names = Checks.list("ports", given);
        if (names.size() > MAX_PORTS) {
            throw new IllegalArgumentException("ports has " + names.size() + " names; the limit is " + MAX_PORTS);
        }
        for (String name : names) {
            if (!NAME.matcher(name).matches()) {
                throw new IllegalArgumentException("ports has " + Checks.quote(name) + "; give a name like http, of up"
                        + " to 32 small letters, digits and dashes, since the node chooses the number");
            }
            if (names.indexOf(name) != names.lastIndexOf(name)) {
                throw new IllegalArgumentException("ports has " + Checks.quote(name) + " twice");
            }
        }
        return names;
    }

    /** The ports that a node has chosen, in the order of their names. */
    static Map<String, Integer> checked(@Nullable Map<String, Integer> given) {
        if (given == null || given.isEmpty()) {
            return Map.of();
        }
        checked(List.copyOf(Checks.map("ports", given).keySet()));
        given.forEach((name, number) -> Checks.range("ports." + name, number, 1, 65_535));
        return Collections.unmodifiableMap(new TreeMap<>(given));
    }
}
