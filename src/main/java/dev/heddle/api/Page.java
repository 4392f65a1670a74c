package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Part of a list. Pass {@code next} as {@code after} for the rest; it is null on the last page. */
@JsonInclude(JsonInclude.Include.ALWAYS)
public record Page<T>(List<T> items, @Nullable String next) {
    public static final int DEFAULT_LIMIT = 100;
    public static final int MAX_LIMIT = 1000;

    public Page {
        items = Checks.list("items", items);
    }

    /** A page from up to {@code limit + 1} candidates; the extra one only shows that more follow. */
    @Internal
    public static <T> Page<T> of(List<T> candidates, int limit, Function<T, String> cursor) {
        return candidates.size() <= limit
                ? new Page<>(candidates, null)
                : new Page<>(candidates.subList(0, limit), cursor.apply(candidates.get(limit - 1)));
    }
}
