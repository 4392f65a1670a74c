package dev.heddle.store.log;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Launch;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.format.AppListing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Remembers each live application's listing and launches, so that a commit leaves out those that have not changed. */
final class LastWritten {
    private final Map<AppId, AppListing> listings = new HashMap<>();
    private final Map<AttemptId, Map<String, Launch>> launches = new HashMap<>();

    LastWritten(List<RecoveredState.App> stored) {
        for (RecoveredState.App app : stored) {
            committed(List.of(AppListing.of(app.app())), app.asks(), List.of());
        }
    }

    List<AppListing> newListings(List<AppRecord> apps) {
        return apps.stream()
                .map(AppListing::of)
                .filter(listing -> !listing.equals(listings.get(listing.id())))
                .toList();
    }

    @SuppressWarnings("ReferenceEquality") // The manager keeps one instance, and comparing a large launch is slow.
    List<AskRecord> newLaunches(List<AskRecord> asks) {
        return asks.stream()
                .filter(ask -> ask.launch() != null
                        && ask.launch()
                                != launches.getOrDefault(ask.attempt(), Map.of())
                                        .get(ask.id()))
                .toList();
    }

    void committed(List<AppListing> written, List<AskRecord> asks, List<AttemptId> endedAttempts) {
        written.forEach(listing -> listings.compute(listing.id(), (id, old) -> listing.live() ? listing : null));
        for (AskRecord ask : asks) {
            if (ask.launch() != null) {
                launches.computeIfAbsent(ask.attempt(), first -> new HashMap<>())
                        .put(ask.id(), ask.launch());
            }
        }
        endedAttempts.forEach(launches::remove);
    }
}
