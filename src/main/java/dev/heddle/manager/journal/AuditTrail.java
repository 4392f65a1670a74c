package dev.heddle.manager.journal;

import dev.heddle.api.AuditEntry;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.state.AuditRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Writes the audit log. An entry made in the same call as its change goes into the same commit, so neither exists
 * without the other. Callers pass no secret: no token, key, command or environment.
 */
public final class AuditTrail {
    static final int MAX_CHARS = 1000;

    public static final String REFUSALS = "audit.refusals";

    /** The epoch fills the higher bits, so entry numbers rise across restarts without a stored counter. */
    private static final int SEQUENCE_BITS = Integer.SIZE;

    private final Journal journal;
    private final Dispatcher dispatcher;
    private final StoredSettings settings;
    private long lastNumber;

    public AuditTrail(Journal journal, Dispatcher dispatcher, StoredSettings settings, int epoch) {
        this.journal = journal;
        this.dispatcher = dispatcher;
        this.settings = settings;
        this.lastNumber = (long) epoch << SEQUENCE_BITS;
    }

    /** Call it once the change can no longer be refused. */
    public void changed(Actor actor, String action, @Nullable Object target, String detail) {
        add(actor.user(), action, target, null, actor.withRealUser(detail));
    }

    /** Records a change that was made outside the manager. */
    public CompletableFuture<Boolean> done(Actor actor, String action, String detail) {
        changed(actor, action, null, detail);
        return journal.whenDurable(true);
    }

    /** Records a refused request. The caller must limit the rate. */
    public CompletableFuture<Boolean> refused(String user, String action, @Nullable String target, String detail) {
        long refusals = settings.get(REFUSALS).map(Long::parseLong).orElse(0L) + 1;
        settings.set(REFUSALS, Long.toString(refusals));
        add(user, action, target, refusals, detail);
        return journal.whenDurable(true);
    }

    private void add(String user, String action, @Nullable Object target, @Nullable Long refusal, String detail) {
        long number = ++lastNumber;
        AuditEntry entry = new AuditEntry(
                Long.toString(number),
                dispatcher.clock().wallTime(),
                line(user),
                action,
                target == null ? null : line(target.toString()),
                refusal != null,
                line(detail));
        journal.changed(out -> out.audit.add(new AuditRecord(number, refusal, entry)));
    }

    /** Truncates to one line, so a user's text can neither bloat the log nor forge another entry. */
    private static String line(String text) {
        StringBuilder line = new StringBuilder();
        text.codePoints().limit(MAX_CHARS).forEach(each -> line.appendCodePoint(isPlain(each) ? each : ' '));
        return line.length() < text.length() ? line + "..." : line.toString();
    }

    private static boolean isPlain(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
