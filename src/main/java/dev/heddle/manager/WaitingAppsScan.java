package dev.heddle.manager;

import dev.heddle.api.Waiting;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.scheduler.explain.WaitingReasonCounter;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Counts the waiting applications by reason. A scan runs in time slices that the caller grants. */
public final class WaitingAppsScan {
    private record Pass(Instant began, Iterator<RMApp> left, WaitingReasonCounter counter) {}

    private final RMContext context;
    private final AppRegistry apps;
    private @Nullable Pass pass;
    private @Nullable Waiting latest;

    WaitingAppsScan(RMContext context, AppRegistry apps) {
        this.context = context;
        this.apps = apps;
    }

    /** Counts at least one application, and more while there is time. Returns the result if the scan is complete. */
    public Optional<Waiting> advance(BooleanSupplier hasTime) {
        Pass current = pass == null ? begin() : pass;
        while (current.left().hasNext()) {
            RMApp app = current.left().next();
            if (app.isOpen()) {
                current.counter().add(app.id(), app::whyNotAsking);
            }
            if (current.left().hasNext() && !hasTime.getAsBoolean()) {
                pass = current;
                return Optional.empty();
            }
        }
        pass = null;
        latest = new Waiting(current.began(), current.counter().groups());
        return Optional.of(latest);
    }

    /** Null until the first pass has ended. */
    @Nullable
    Waiting latest() {
        return latest;
    }

    private Pass begin() {
        List<RMApp> live = apps.live().toList();
        return new Pass(context.now(), live.iterator(), context.scheduler().waitingReasonCounter());
    }
}
