package dev.heddle.manager.app;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.EventRecord;
import org.jspecify.annotations.Nullable;

/** Writes an application's events to the store. Only their number is kept in memory. */
public final class Timeline {
    /** After this many events, details are left out. */
    private static final int MAX_DETAILS = 1000;

    private static final int MAX_MESSAGE_LENGTH = 2000;

    private final RMContext context;
    private final AppId app;
    private final Durable owner;
    private int length;

    /** The owner's row holds the length, and so is written with each event. */
    Timeline(RMContext context, AppId app, Durable owner, int length) {
        this.context = context;
        this.app = app;
        this.owner = owner;
        this.length = length;
    }

    public void noteDetail(String type, String message, @Nullable ContainerId container) {
        if (length < MAX_DETAILS) {
            note(type, message, container);
            if (length == MAX_DETAILS) {
                note("TRUNCATED", "further details are left out; see the application's containers", null);
            }
        }
    }

    int length() {
        return length;
    }

    /** Written however many came before. Of what recurs, retention keeps the first and the latest. */
    public void note(String type, String message, @Nullable ContainerId container) {
        String line = message.lines().findFirst().orElse("");
        line = line.length() > MAX_MESSAGE_LENGTH ? line.substring(0, MAX_MESSAGE_LENGTH) + "..." : line;
        EventRecord record = new EventRecord(app, new AppEvent(++length, context.now(), type, line, container));
        context.journal().changed(out -> out.events.add(record));
        context.journal().changed(owner);
    }
}
