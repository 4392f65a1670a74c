package dev.heddle.bench.measure;

import java.util.LinkedHashMap;
import java.util.Map;

/** Arguments of the form {@code key=value}. */
public final class Options {
    private final Map<String, String> values = new LinkedHashMap<>();

    /** @param defaults every key with its default, separated by spaces; of two for one key, the later holds */
    public Options(String defaults, String... args) {
        for (String pair : defaults.strip().split("\\s+", -1)) {
            String[] parts = pair.split("=", 2);
            values.put(parts[0], parts[1]);
        }
        for (String pair : args) {
            String[] parts = pair.split("=", 2);
            if (parts.length != 2 || values.replace(parts[0], parts[1]) == null) {
                throw new IllegalArgumentException(pair + " is not KEY=VALUE with a key of " + values.keySet());
            }
        }
    }

    public String text(String key) {
        String value = values.get(key);
        if (value == null) {
            throw new IllegalArgumentException(key + " is not one of " + values.keySet());
        }
        return value;
    }

    public int number(String key) {
        if (!text(key).matches("\\d{1,9}")) {
            throw new IllegalArgumentException(key + " is " + text(key) + "; it must be a whole number");
        }
        return Integer.parseInt(text(key));
    }

    public boolean flag(String key) {
        if (!text(key).matches("true|false")) {
            throw new IllegalArgumentException(key + " is " + text(key) + "; it must be true or false");
        }
        return Boolean.parseBoolean(text(key));
    }
}
