package dev.heddle.manager.schedule;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Footprint;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Redaction;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.Token;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.TokenService;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.ClientService;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.schedule.StoredSchedules.Definition;
import dev.heddle.manager.schedule.StoredSchedules.End;
import dev.heddle.manager.schedule.StoredSchedules.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the schedules and fires their ticks. A tick's submission and its progress are in one commit, so after any crash
 * either both are stored or the tick is still due.
 */
public final class ScheduleService {
    static final int MAX_OF_USER = 1_000;
    /** If all of a user's schedules tick each minute, they add no more to the store than that user could submit. */
    static final long MAX_BYTES_OF_USER = 4 << 20;
    /** Many schedules share a minute, so other requests are served between so many ticks. */
    private static final int TICKS_PER_SLICE = 20;
    /** Timers follow the monotonic clock, so a jump of the wall clock is noticed within this time. */
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(30);

    private static final Duration LATE = Duration.ofMinutes(1);
    private static final long BUSY_PAUSE_MS = 10;
    /** A spec is held as a value, as an entry of its table, and as part of a setting. */
    private static final int COPIES = 3;

    private static final class Entry {
        final String key;
        final CronLine cron;
        final long bytes;
        final MemoryBudget.Charge memory;
        Definition definition;
        Progress progress;
        Instant nextAt;

        Entry(Definition definition, Progress progress, MemoryBudget budget) {
            this.key = definition.key();
            this.cron = CronLine.of(definition.schedule());
            this.bytes = Json.write(definition.schedule()).length
                    + definition.buildsOn().footprint();
            this.memory = budget.open(definition.user());
            this.definition = definition;
            this.progress = progress;
            this.nextAt = cron.nextAfter(progress.doneUntil());
        }

        long footprint() {
            return Footprint.of(definition.schedule().spec()) + (COPIES - 1) * bytes;
        }
    }

    private final RMContext context;
    private final AppRegistry apps;
    private final ClientService clients;
    private final TokenService tokens;
    private final StoredSchedules stored;
    private final DeadlineTimer timer;
    private final NavigableMap<String, Entry> byKey = new TreeMap<>();
    /** Those that are not paused. */
    private final NavigableSet<Entry> byNextTick = new TreeSet<>(
            Comparator.<Entry, Instant>comparing(each -> each.nextAt).thenComparing(each -> each.key));
    /** By each application of their {@code afterApps} that has yet to end. */
    private final Map<AppId, Set<Entry>> awaiting = new HashMap<>();

    public ScheduleService(RMContext context, AppRegistry apps, ClientService clients, TokenService tokens) {
        this.context = context;
        this.apps = apps;
        this.clients = clients;
        this.tokens = tokens;
        this.stored = new StoredSchedules(context.storedSettings());
        this.timer = new DeadlineTimer(context.dispatcher());
        stored.forEach(context.now(), (definition, progress) -> add(new Entry(definition, progress, apps.budget())));
        clients.onEnd(this::appEnded);
        tokens.onRevocation(this::pauseThoseOf);
        setTimer();
    }

    /** @param checked the schedule's spec, with what the store knows of the applications that it names */
    public CompletableFuture<Schedule> create(ScheduleSpec given, Submission checked) {
        Caller caller = checked.caller();
        ScheduleSpec schedule = ProblemException.checked(() -> labelled(given, checked.spec()));
        List<End> ended = clients.checkForLater(checked).entrySet().stream()
                .map(end -> new End(end.getKey(), end.getValue()))
                .toList();
        Instant now = context.now();
        Definition definition = new Definition(
                schedule,
                caller.user(),
                caller.groups(),
                caller.admin(),
                caller.tokenId(),
                now,
                false,
                checked.provenance().orNull(),
                ended);
        checkCanStart(definition);
        Entry entry = new Entry(definition, new Progress(now, null, null), apps.budget());
        if (byKey.containsKey(entry.key)) {
            throw ProblemException.conflict(caller.user() + " has a schedule named " + schedule.name()
                    + " already; delete it, or use another name");
        }
        checkRoom(entry);
        add(entry);
        stored.put(entry.definition);
        stored.put(entry.key, entry.progress);
        audit(caller, AuditEntry.CREATE_SCHEDULE, entry, "; cron " + schedule.cron() + " in " + schedule.zone());
        setTimer();
        return context.journal().whenDurable(view(entry));
    }

    /** Its applications can be found by a tag, and have its name unless the spec gives one. */
    private static ScheduleSpec labelled(ScheduleSpec given, AppSpec resolved) {
        AppSpec spec = resolved.toBuilder()
                .name(Objects.requireNonNullElse(given.spec().name(), given.name()))
                .tags(Stream.concat(given.spec().tags().stream(), Stream.of("schedule:" + given.name()))
                        .toList())
                .build();
        return new ScheduleSpec(given.name(), given.cron(), given.zone(), given.overlap(), spec);
    }

    private void checkRoom(Entry entry) {
        String user = entry.definition.user();
        Collection<Entry> own = of(user).values();
        if (own.size() >= MAX_OF_USER) {
            throw ProblemException.conflict(user + " has " + MAX_OF_USER + " schedules, the most allowed; delete some");
        }
        long bytes = entry.bytes + own.stream().mapToLong(each -> each.bytes).sum();
        if (bytes > MAX_BYTES_OF_USER) {
            throw ProblemException.tooLarge(
                    "the specs of " + user + "'s schedules would have " + MemoryBudget.size(bytes) + ", and may have "
                            + MemoryBudget.size(MAX_BYTES_OF_USER) + "; move the bulk into files, or delete some");
        }
        entry.memory.checkGrowth(entry.footprint(), "the schedule");
    }

    /** @param user null for the caller's own, or for everyone's if the caller is an admin */
    public CompletableFuture<Page<Schedule>> list(
            Caller caller, @Nullable String user, @Nullable String after, int limit) {
        NavigableMap<String, Entry> visible = user == null && caller.admin() ? byKey : of(ownerFor(caller, user));
        List<Schedule> found = visible.values().stream()
                .dropWhile(entry -> after != null && entry.key.compareTo(after) <= 0)
                .limit(limit + 1L)
                .map(ScheduleService::view)
                .toList();
        return context.journal()
                .whenDurable(Page.of(found, limit, each -> StoredSchedules.keyOf(each.user(), each.name())));
    }

    /** @param user null for the caller, here and below */
    public CompletableFuture<Schedule> show(Caller caller, @Nullable String user, String name) {
        return context.journal().whenDurable(view(find(caller, user, name)));
    }

    /** The ticks that pass during a pause are not made up. An owner who resumes gives it their present rights. */
    public CompletableFuture<Schedule> setPaused(Caller caller, @Nullable String user, String name, boolean paused) {
        Entry entry = find(caller, user, name);
        if (!paused && caller.user().equals(entry.definition.user())) {
            entry.definition = entry.definition.withRightsOf(caller);
            stored.put(entry.definition);
        }
        if (entry.definition.paused() != paused) {
            entry.definition = entry.definition.withPaused(paused);
            stored.put(entry.definition);
            advance(entry, entry.progress.lastTick(), entry.progress.lastAppId());
            audit(caller, paused ? AuditEntry.PAUSE_SCHEDULE : AuditEntry.RESUME_SCHEDULE, entry, "");
            setTimer();
        }
        return context.journal().whenDurable(view(entry));
    }

    /** The applications that it has submitted stay as they are. */
    public CompletableFuture<Boolean> delete(Caller caller, @Nullable String user, String name) {
        Entry entry = find(caller, user, name);
        byKey.remove(entry.key);
        byNextTick.remove(entry);
        for (AppId id : entry.definition.awaited()) {
            awaiting.computeIfPresent(id, (same, all) -> all.remove(entry) && all.isEmpty() ? null : all);
        }
        entry.memory.set(0);
        stored.remove(entry.key);
        audit(caller, AuditEntry.DELETE_SCHEDULE, entry, "");
        setTimer();
        return whenStored();
    }

    /** Completes once every change so far is durable. */
    public CompletableFuture<Boolean> whenStored() {
        return context.journal().whenDurable(true);
    }

    private void add(Entry entry) {
        byKey.put(entry.key, entry);
        entry.memory.set(entry.footprint());
        entry.definition
                .awaited()
                .forEach(id -> awaiting.computeIfAbsent(id, first -> new LinkedHashSet<>())
                        .add(entry));
        if (!entry.definition.paused()) {
            byNextTick.add(entry);
        }
    }

    private void appEnded(AppId id, FinalStatus status) {
        for (Entry entry : Objects.requireNonNullElse(awaiting.remove(id), Set.<Entry>of())) {
            entry.definition = entry.definition.withEnd(new End(id, status));
            stored.put(entry.definition);
        }
    }

    /** Whoever had the token may have made them, so their owner has to look at them again. */
    private void pauseThoseOf(Token revoked) {
        String why = "paused, since the token " + revoked.id() + " was revoked";
        for (Entry entry : of(Objects.toString(revoked.user(), "")).values()) {
            if (revoked.id().equals(entry.definition.tokenId()) && !entry.definition.paused()) {
                entry.definition = entry.definition.withPaused(true);
                stored.put(entry.definition);
                advance(
                        entry,
                        new Schedule.Tick(context.now(), Schedule.Outcome.REFUSED, why),
                        entry.progress.lastAppId());
                context.audit()
                        .changed(
                                Caller.SERVER,
                                AuditEntry.PAUSE_SCHEDULE,
                                entry.definition.schedule().name(),
                                "owner " + entry.definition.user() + "; " + why);
            }
        }
        setTimer();
    }

    private void setTimer() {
        if (byNextTick.isEmpty()) {
            timer.cancel();
        } else {
            long leftMs =
                    Duration.between(context.now(), byNextTick.first().nextAt).toMillis();
            timer.setIn(Math.min(Math.max(1, leftMs), LONGEST_SLEEP.toMillis()), this::fireDue);
        }
    }

    private void fireDue() {
        if (context.journal().backPressure().pausesGrants()) {
            timer.setIn(BUSY_PAUSE_MS, this::fireDue);
            return;
        }
        for (int i = 0; i < TICKS_PER_SLICE && !byNextTick.first().nextAt.isAfter(context.now()); i++) {
            fire(byNextTick.first());
        }
        setTimer();
    }

    /** One submission stands for all the ticks that are due. */
    private void fire(Entry entry) {
        ScheduleSpec schedule = entry.definition.schedule();
        Instant now = context.now();
        AppId last = entry.progress.lastAppId();
        if (!schedule.overlap() && last != null && apps.findLive(last) != null) {
            advance(entry, new Schedule.Tick(now, Schedule.Outcome.SKIPPED, last + " had not ended"), last);
            return;
        }
        try {
            checkCanStart(entry.definition);
            AppId id = clients.accept(submissionOf(entry.definition), null, "schedule " + schedule.name())
                    .id();
            String late = entry.nextAt.plus(LATE).isBefore(now) ? "for the ticks missed since " + entry.nextAt : "";
            advance(entry, new Schedule.Tick(now, Schedule.Outcome.SUBMITTED, late), id);
        } catch (ProblemException refusal) {
            String why = String.valueOf(refusal.getMessage());
            Schedule.Tick before = entry.progress.lastTick();
            // Only the first of a series, so that schedules cannot flood the audit log.
            if (before == null || before.outcome() != Schedule.Outcome.REFUSED) {
                var unused = context.audit()
                        .refused(
                                entry.definition.user(),
                                AuditEntry.SUBMIT,
                                null,
                                "schedule " + schedule.name() + "; " + why);
            }
            advance(entry, new Schedule.Tick(now, Schedule.Outcome.REFUSED, why), last);
        }
    }

    private static void checkCanStart(Definition definition) {
        Map<AppId, FinalStatus> ends = definition.endsById();
        for (AppDependency each : definition.schedule().spec().afterApps()) {
            FinalStatus status = ends.get(each.id());
            if (status != null && !each.isMetBy(status)) {
                throw ProblemException.conflict(
                        "the spec can never start, since " + each.id() + ", which it waits for, ended as " + status);
            }
        }
    }

    /** A gateway that made the schedule has no part in its later submissions. */
    private Submission submissionOf(Definition definition) {
        String user = definition.user();
        Caller owner = definition.tokenId() == null
                ? new Caller(user, definition.groups(), definition.admin())
                : tokens.submitterNow(user, definition.tokenId())
                        .orElseThrow(
                                () -> ProblemException.forbidden(
                                        user
                                                + " has no valid token any more; an administrator makes one with `heddle token create`"));
        return new Submission(
                owner,
                definition.schedule().spec(),
                null,
                "",
                null,
                null,
                null,
                context.nowMs(),
                definition.endsById(),
                definition.buildsOn());
    }

    /** Marks every tick up to now as done. */
    private void advance(Entry entry, Schedule.@Nullable Tick lastTick, @Nullable AppId lastAppId) {
        byNextTick.remove(entry);
        entry.progress = new Progress(context.now(), lastTick, lastAppId);
        entry.nextAt = entry.cron.nextAfter(entry.progress.doneUntil());
        stored.put(entry.key, entry.progress);
        if (!entry.definition.paused()) {
            byNextTick.add(entry);
        }
    }

    private NavigableMap<String, Entry> of(String user) {
        String prefix = StoredSchedules.keyOf(user, "");
        return byKey.subMap(prefix, true, prefix + Character.MAX_VALUE, false);
    }

    private Entry find(Caller caller, @Nullable String user, String name) {
        String owner = ownerFor(caller, user);
        Entry entry = byKey.get(StoredSchedules.keyOf(owner, name));
        if (entry == null) {
            throw ProblemException.notFound(owner + " has no schedule named \"" + Redaction.excerpt(name) + "\"");
        }
        return entry;
    }

    private static String ownerFor(Caller caller, @Nullable String user) {
        if (user != null && !user.equals(caller.user())) {
            caller.requireAdmin("see or change another user's schedules");
        }
        return user == null ? caller.user() : user;
    }

    private void audit(Caller caller, String action, Entry entry, String more) {
        context.audit()
                .changed(caller, action, entry.definition.schedule().name(), "owner " + entry.definition.user() + more);
    }

    private static Schedule view(Entry entry) {
        Definition definition = entry.definition;
        ScheduleSpec schedule = definition.schedule();
        return new Schedule(
                schedule.name(),
                definition.user(),
                schedule.cron(),
                schedule.zone(),
                schedule.overlap(),
                definition.paused(),
                definition.createdAt(),
                definition.paused() ? null : entry.nextAt,
                entry.progress.lastTick(),
                entry.progress.lastAppId());
    }
}
