package dev.heddle.manager.app;

import dev.heddle.api.OutputNote;
import dev.heddle.api.UnmatchedOutputs;
import dev.heddle.manager.container.ContainerExit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts an application's outputs that matched nothing. Each gang is counted apart, since a member that has succeeded
 * runs again if another fails, and so is a failed task while its node may turn out to be the cause. Only the sum is stored, so what was counted before a restart stays counted.
 */
public final class UnmatchedOutputCounter {
    /** The key for containers that will not run again. */
    public static final String SETTLED = "";

    private final Map<String, UnmatchedOutputs> parts = new LinkedHashMap<>();
    private final Runnable onChange;

    UnmatchedOutputCounter(Runnable onChange) {
        this.onChange = onChange;
    }

    void recover(@Nullable UnmatchedOutputs stored) {
        if (stored != null) {
            parts.put(SETTLED, stored);
        }
    }

    /** For a task's last try, or a container that runs no task. */
    public void count(String key, ContainerExit exit, Supplier<String> container) {
        List<String> names =
                OutputNote.in(exit.diagnostics()).map(OutputNote::unmatched).orElse(List.of());
        if (!names.isEmpty()) {
            parts.merge(key, new UnmatchedOutputs(names, 1, container.get()), UnmatchedOutputs::plus);
            onChange.run();
        }
    }

    public void forget(String key) {
        if (parts.remove(key) != null) {
            onChange.run();
        }
    }

    /** What was counted under that key can no longer be forgotten. */
    public void settle(String key) {
        UnmatchedOutputs part = parts.remove(key);
        if (part != null) {
            parts.merge(SETTLED, part, UnmatchedOutputs::plus);
        }
    }

    @Nullable
    UnmatchedOutputs sum() {
        return parts.isEmpty()
                ? null
                : parts.values().stream().reduce(UnmatchedOutputs::plus).orElseThrow();
    }
}
