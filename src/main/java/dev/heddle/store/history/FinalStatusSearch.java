package dev.heddle.store.history;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Application.State;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Page;
import dev.heddle.store.database.Database;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds applications by their final status. Their state tells it, except that a master which has finished may have
 * reported any. No index has that, so those are read, and a page ends early once many have been.
 */
record FinalStatusSearch(Database database, AppRows rows, FinalStatus wanted) {
    private static final int MAX_READ = 2_000;

    Page<Application> page(AppFilter filter, @Nullable AppId after, int limit) {
        State[] states = candidates()
                .filter(state -> filter.states().isEmpty() || filter.states().contains(state))
                .toArray(State[]::new);
        if (states.length == 0) {
            return new Page<>(List.of(), null);
        }
        AppSearch search = new AppSearch(database, filter.inStates(states), wanted != FinalStatus.SUCCEEDED);
        // Most of the candidates usually match, so the first try reads few.
        Page<Application> page = among(search, after, Math.min(2 * limit, MAX_READ), limit);
        return page.next() == null || page.items().size() == limit ? page : among(search, after, MAX_READ, limit);
    }

    private Page<Application> among(AppSearch search, @Nullable AppId after, int candidates, int limit) {
        Page<Application> read = rows.page(search.find(after, candidates + 1), candidates);
        List<Application> found =
                read.items().stream().filter(app -> app.finalStatus() == wanted).toList();
        return found.size() > limit
                ? Page.of(found, limit, app -> app.id().toString())
                : new Page<>(found, read.next());
    }

    private Stream<State> candidates() {
        return switch (wanted) {
            case UNDEFINED -> Stream.of(State.ACCEPTED, State.RUNNING, State.FINISHED);
            case SUCCEEDED -> Stream.of(State.FINISHED);
            case FAILED -> Stream.of(State.FAILED, State.FINISHED);
            case KILLED -> Stream.of(State.KILLED, State.FINISHED);
        };
    }
}
