package dev.heddle.store.format;

import dev.heddle.json.Json;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** The JSON text of a stored record. */
public final class StoredJson {
    private static final Pattern HALF_PAIR = Pattern.compile("\\p{Cs}");

    private StoredJson() {}

    /** UTF-8 cannot hold half of a surrogate pair, so that is written as a JSON escape. */
    public static String of(Object record) {
        String json = Json.text(record);
        return hasSurrogates(json) ? escapeHalfPairs(json) : json;
    }

    public static <T> T read(String json, Class<T> type) {
        try {
            return Objects.requireNonNull(Json.mapper().readValue(json, type), "it is null");
        } catch (RuntimeException e) {
            String noun = type.getSimpleName().replace("Record", "").toLowerCase(Locale.ROOT);
            throw new UnreadableRowException("the " + noun + " row", e);
        }
    }

    /** For a reader that can do without the row. */
    public static <T> Optional<T> ifReadable(String json, Class<T> type) {
        try {
            return Optional.of(read(json, type));
        } catch (UnreadableRowException e) {
            return Optional.empty();
        }
    }

    static boolean hasSurrogates(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static String escapeHalfPairs(String json) {
        return HALF_PAIR
                .matcher(json)
                .replaceAll(half -> "\\\\u" + Integer.toHexString(half.group().charAt(0)));
    }
}
