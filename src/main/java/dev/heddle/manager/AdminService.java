package dev.heddle.manager;

import dev.heddle.api.AuditEntry;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.AuditDetails;
import dev.heddle.manager.journal.AuditTrail;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.journal.StoredSettings;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.scheduler.Scheduler;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Shows and applies the queue file. */
public final class AdminService {
    public static final String QUEUE_FILE = "queues.file";
    public static final String STARTUP_FILE = "queues.startupFile";

    private final Journal journal;
    private final AuditTrail audit;
    private final Scheduler scheduler;
    private final SchedulingLoop scheduling;
    private final StoredSettings settings;
    private QueueFile queueFile;

    /** Applies the stored queue file, so it must be constructed before any application is recovered. */
    AdminService(RMContext context, SchedulingLoop scheduling) {
        this.journal = context.journal();
        this.audit = context.audit();
        this.scheduler = context.scheduler();
        this.scheduling = scheduling;
        this.settings = context.storedSettings();
        this.queueFile = settings.get(QUEUE_FILE)
                .map(text -> QueueFile.parse(text.getBytes(StandardCharsets.UTF_8)))
                .orElse(QueueFile.DEFAULT);
        scheduler.reconfigure(queueFile.config());
    }

    public CompletableFuture<QueueFile> queueFile() {
        return journal.whenDurable(queueFile);
    }

    public boolean isInForce(QueueFile file) {
        return queueFile.text().equals(file.text());
    }

    /** Returns the warnings that depend on the live state. The {@code file} carries its own warnings. */
    public CompletableFuture<List<String>> applyQueueFile(Caller caller, QueueFile file, boolean dryRun) {
        caller.requireAdmin("change the queues");
        return journal.whenDurable(dryRun ? scheduler.checkReconfigure(file.config()) : apply(caller, file));
    }

    /** Applies the file only if it changed since the last start, so a restart does not undo an administrator's edit. */
    public CompletableFuture<List<String>> applyStartupFile(QueueFile file) {
        List<String> warnings = List.of();
        if (!settings.get(STARTUP_FILE).equals(Optional.of(file.text()))) {
            warnings = apply(Caller.SERVER, file);
            settings.set(STARTUP_FILE, file.text());
        } else if (!file.text().equals(queueFile.text())) {
            warnings = List.of(
                    "the queue file that was applied since the last start stays in force; apply this one to go back to it");
        }
        return journal.whenDurable(warnings);
    }

    /** The text that {@link #applyStartupFile} last applied. */
    public Optional<String> lastStartupFile() {
        return settings.get(STARTUP_FILE);
    }

    List<String> exclusiveLabels() {
        return queueFile.config().cluster().exclusiveLabels();
    }

    public boolean hasQueueFile() {
        return settings.get(QUEUE_FILE).isPresent();
    }

    private List<String> apply(Caller caller, QueueFile file) {
        List<String> warnings = scheduler.checkReconfigure(file.config());
        scheduler.reconfigure(file.config());
        audit.changed(caller, AuditEntry.APPLY_QUEUES, null, AuditDetails.of(queueFile, file));
        queueFile = file;
        settings.set(QUEUE_FILE, file.text());
        scheduling.run();
        return warnings;
    }
}
