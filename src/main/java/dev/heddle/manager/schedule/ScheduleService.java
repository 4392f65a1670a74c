package dev.heddle.manager.schedule;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Redaction;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.Token;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.TokenService;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.app.SubmissionService;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.schedule.StoredSchedules.Definition;
import dev.heddle.manager.schedule.StoredSchedules.End;
import dev.heddle.manager.schedule.StoredSchedules.Progress;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves users' calls on schedules, and keeps each user's within the limits. */
public final class ScheduleService {
    static final int MAX_OF_USER = 1_000;
    /** If all of a user's schedules tick each minute, they add no more to the store than that user could submit. */
    static final long MAX_BYTES_OF_USER = 4 << 20;

    private final RMContext context;
    private final AppRegistry apps;
    private final SubmissionService submissions;
    private final ScheduleTicks ticks;
    private final StoredSchedules stored;
    private final NavigableMap<String, LiveSchedule> byKey = new TreeMap<>();
    /** By each application of their {@code afterApps} that has yet to end. */
    private final Map<AppId, Set<LiveSchedule>> awaiting = new HashMap<>();

    public ScheduleService(RMContext context, AppRegistry apps, SubmissionService submissions, TokenService tokens) {
        this.context = context;
        this.apps = apps;
        this.submissions = submissions;
        this.stored = new StoredSchedules(context.storedSettings());
        this.ticks = new ScheduleTicks(context, apps, submissions, tokens, stored);
        stored.forEach(
                context.now(), (definition, progress) -> add(new LiveSchedule(definition, progress, apps.budget())));
        tokens.onRevocation(this::pauseThoseOf);
    }

    /** @param checked the schedule's spec, with what the store knows of the applications that it names */
    public CompletableFuture<Schedule> create(ScheduleSpec given, Submission checked) {
        Caller caller = checked.caller();
        ScheduleSpec schedule = ProblemException.checked(() -> labelled(given, checked.spec()));
        List<End> ended = submissions.checkForLater(checked).entrySet().stream()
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
        definition.checkCanStart();
        LiveSchedule entry = new LiveSchedule(definition, Progress.startingAt(now), apps.budget());
        if (byKey.containsKey(entry.key)) {
            throw ProblemException.conflict(caller.user() + " has a schedule named " + schedule.name()
                    + " already; delete it, or use another name");
        }
        checkRoom(entry);
        add(entry);
        stored.put(entry.definition);
        stored.put(entry.key, entry.progress);
        audit(caller, AuditEntry.CREATE_SCHEDULE, entry, "; cron " + schedule.cron() + " in " + schedule.zone());
        return context.journal().whenDurable(entry.view());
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

    private void checkRoom(LiveSchedule entry) {
        String user = entry.definition.user();
        Collection<LiveSchedule> own = of(user).values();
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
        NavigableMap<String, LiveSchedule> visible =
                user == null && caller.admin() ? byKey : of(ownerFor(caller, user));
        List<Schedule> found = visible.values().stream()
                .dropWhile(entry -> after != null && entry.key.compareTo(after) <= 0)
                .limit(limit + 1L)
                .map(LiveSchedule::view)
                .toList();
        return context.journal()
                .whenDurable(Page.of(found, limit, each -> StoredSchedules.keyOf(each.user(), each.name())));
    }

    /** @param user null for the caller, here and below */
    public CompletableFuture<Schedule> show(Caller caller, @Nullable String user, String name) {
        return context.journal().whenDurable(find(caller, user, name).view());
    }

    /** The ticks that pass during a pause are not made up. An owner who resumes gives it their present rights. */
    public CompletableFuture<Schedule> setPaused(Caller caller, @Nullable String user, String name, boolean paused) {
        LiveSchedule entry = find(caller, user, name);
        if (!paused && caller.user().equals(entry.definition.user())) {
            entry.definition = entry.definition.withRightsOf(caller);
            stored.put(entry.definition);
        }
        if (entry.definition.paused() != paused) {
            setPaused(entry, paused, entry.progress.lastTick());
            audit(caller, paused ? AuditEntry.PAUSE_SCHEDULE : AuditEntry.RESUME_SCHEDULE, entry, "");
        }
        return context.journal().whenDurable(entry.view());
    }

    /** The applications that it has submitted stay as they are. */
    public CompletableFuture<Boolean> delete(Caller caller, @Nullable String user, String name) {
        LiveSchedule entry = find(caller, user, name);
        byKey.remove(entry.key);
        ticks.remove(entry);
        for (AppId id : entry.definition.awaited()) {
            awaiting.computeIfPresent(id, (same, all) -> all.remove(entry) && all.isEmpty() ? null : all);
        }
        entry.memory.set(0);
        stored.remove(entry.key);
        audit(caller, AuditEntry.DELETE_SCHEDULE, entry, "");
        return whenStored();
    }

    /** Completes once every change so far is durable. */
    public CompletableFuture<Boolean> whenStored() {
        return context.journal().whenDurable(true);
    }

    private void add(LiveSchedule entry) {
        byKey.put(entry.key, entry);
        entry.memory.set(entry.footprint());
        entry.definition
                .awaited()
                .forEach(id -> awaiting.computeIfAbsent(id, first -> new LinkedHashSet<>())
                        .add(entry));
        ticks.add(entry);
    }

    /** Call it before the commit that stores the application's end. */
    public void appEnded(AppId id, FinalStatus status) {
        for (LiveSchedule entry : Objects.requireNonNullElse(awaiting.remove(id), Set.<LiveSchedule>of())) {
            entry.definition = entry.definition.withEnd(new End(id, status));
            stored.put(entry.definition);
        }
    }

    /** Whoever had the token may have made them, so their owner has to look at them again. */
    private void pauseThoseOf(Token revoked) {
        String why = "paused, since the token " + revoked.id() + " was revoked";
        for (LiveSchedule entry : of(Objects.toString(revoked.user(), "")).values()) {
            if (revoked.id().equals(entry.definition.tokenId()) && !entry.definition.paused()) {
                setPaused(entry, true, new Schedule.Tick(context.now(), Schedule.Outcome.REFUSED, why));
                audit(Caller.SERVER, AuditEntry.PAUSE_SCHEDULE, entry, "; " + why);
            }
        }
    }

    private void setPaused(LiveSchedule entry, boolean paused, Schedule.@Nullable Tick lastTick) {
        entry.definition = entry.definition.withPaused(paused);
        stored.put(entry.definition);
        ticks.advance(entry, lastTick, entry.progress.lastAppId());
    }

    private NavigableMap<String, LiveSchedule> of(String user) {
        String prefix = StoredSchedules.keyOf(user, "");
        return byKey.subMap(prefix, true, prefix + Character.MAX_VALUE, false);
    }

    private LiveSchedule find(Caller caller, @Nullable String user, String name) {
        String owner = ownerFor(caller, user);
        LiveSchedule entry = byKey.get(StoredSchedules.keyOf(owner, name));
        if (entry == null) {
            String hint = user == null && caller.admin() ? "; for another user's, name its owner with --user" : "";
            throw ProblemException.notFound(
                    owner + " has no schedule named \"" + Redaction.excerpt(name) + "\"" + hint);
        }
        return entry;
    }

    private static String ownerFor(Caller caller, @Nullable String user) {
        if (user != null && !user.equals(caller.user())) {
            caller.requireAdmin("see or change another user's schedules");
        }
        return user == null ? caller.user() : user;
    }

    private void audit(Caller caller, String action, LiveSchedule entry, String more) {
        context.audit()
                .changed(caller, action, entry.definition.schedule().name(), "owner " + entry.definition.user() + more);
    }
}
