package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Indexes;
import dev.heddle.api.Output;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.Provenance.Part;
import dev.heddle.store.history.HistoryReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists some tasks' outputs as their job shows them: its own, and for a rerun then those that it inherited. */
public final class JobOutputs {
    /** A place among the earlier runs, and the cursor within that run. */
    private static final Pattern CURSOR = Pattern.compile("(\\d{1,9})-(.*)");

    private final AppId app;
    private final @Nullable String task;
    private final @Nullable Integer index;

    /** By earlier run and group, the indexes that were inherited. */
    private final Map<AppId, Map<String, String>> inherited = new LinkedHashMap<>();

    private final Set<AppId> purged = new HashSet<>();

    private interface Pager<T> {
        Page<T> page(AppId run, @Nullable String after) throws IOException;
    }

    /** Throws a 404 if the application is not stored. */
    public JobOutputs(HistoryReader store, AppId app, @Nullable String task, @Nullable Integer index) {
        this.app = app;
        this.task = task;
        this.index = index;
        if (store.requireApp(app).app().rerunOf() != null) {
            List<Part> parts = store.submissionForPaging(app)
                    .map(job -> job.buildsOn().inherited())
                    .orElse(List.of());
            for (Part part : parts) {
                if ((task == null || task.equals(part.group()))
                        && (index == null || Indexes.contains(part.indexes(), index))) {
                    inherited
                            .computeIfAbsent(part.app(), first -> new HashMap<>())
                            .put(part.group(), part.indexes());
                }
            }
            inherited.keySet().stream().filter(run -> store.app(run).isEmpty()).forEach(purged::add);
        }
    }

    public Page<Output> list(OutputStore outputs, @Nullable String after, int limit) throws IOException {
        return page(after, (run, cursor) -> {
            Page<Output> page = outputs.list(run, task, index, cursor, limit);
            Map<String, String> groups = inherited.get(run);
            return groups == null
                    ? page
                    : new Page<>(
                            page.items().stream()
                                    .filter(output -> Indexes.contains(
                                            groups.getOrDefault(output.task(), ""),
                                            Objects.requireNonNull(output.index())))
                                    .toList(),
                            page.next());
        });
    }

    public Page<ContainerId> expired(OutputStore outputs, @Nullable String after, int limit) throws IOException {
        return page(after, (run, cursor) -> {
            if (purged.contains(run)) {
                throw new ProblemException(
                        410, Problem.OUTPUTS_EXPIRED, "the outputs that " + app + " has from " + run + " have expired");
            }
            return outputs.expired(run, task, index, cursor, limit);
        });
    }

    private <T> Page<T> page(@Nullable String after, Pager<T> pager) throws IOException {
        List<AppId> runs = new ArrayList<>(List.of(app));
        runs.addAll(inherited.keySet());
        Matcher cursor = CURSOR.matcher(Objects.toString(after, ""));
        boolean earlier = cursor.matches() && Integer.parseInt(cursor.group(1)) < runs.size();
        int place = earlier ? Integer.parseInt(cursor.group(1)) : 0;
        Page<T> page =
                pager.page(runs.get(place), !earlier ? after : cursor.group(2).isEmpty() ? null : cursor.group(2));
        if (page.next() != null) {
            return place == 0 ? page : new Page<>(page.items(), place + "-" + page.next());
        }
        return new Page<>(page.items(), place + 1 < runs.size() ? (place + 1) + "-" : null);
    }
}
