package dev.heddle.manager.schedule;

import dev.heddle.api.AppId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.TokenService;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.app.SubmissionService;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.schedule.StoredSchedules.Definition;
import dev.heddle.manager.schedule.StoredSchedules.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Fires the schedules' ticks. A tick's submission and its progress are in one commit, so after any crash either both
 * are stored or the tick is still due.
 */
final class ScheduleTicks {
    /** Many schedules share a minute, so other requests are served between so many ticks. */
    private static final int TICKS_PER_SLICE = 20;

    /** Timers follow the monotonic clock, so a jump of the wall clock is noticed within this time. */
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(30);

    private static final Duration LATE = Duration.ofMinutes(1);
    private static final long BUSY_PAUSE_MS = 10;

    /** Those that are not paused. */
    private final NavigableSet<LiveSchedule> byNextTick = new TreeSet<>(
            Comparator.<LiveSchedule, Instant>comparing(each -> each.nextAt).thenComparing(each -> each.key));

    private final RMContext context;
    private final AppRegistry apps;
    private final SubmissionService submissions;
    private final TokenService tokens;
    private final StoredSchedules stored;
    private final DeadlineTimer timer;

    ScheduleTicks(
            RMContext context,
            AppRegistry apps,
            SubmissionService submissions,
            TokenService tokens,
            StoredSchedules stored) {
        this.context = context;
        this.apps = apps;
        this.submissions = submissions;
        this.tokens = tokens;
        this.stored = stored;
        this.timer = new DeadlineTimer(context.dispatcher());
    }

    void add(LiveSchedule entry) {
        if (!entry.definition.paused()) {
            byNextTick.add(entry);
        }
        setTimer();
    }

    void remove(LiveSchedule entry) {
        byNextTick.remove(entry);
        setTimer();
    }

    /** Marks every tick up to now as done. */
    void advance(LiveSchedule entry, Schedule.@Nullable Tick lastTick, @Nullable AppId lastAppId) {
        byNextTick.remove(entry);
        entry.progress = new Progress(context.now(), lastTick, lastAppId);
        entry.nextAt = entry.cron.nextAfter(entry.progress.doneUntil());
        stored.put(entry.key, entry.progress);
        add(entry);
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
    private void fire(LiveSchedule entry) {
        ScheduleSpec schedule = entry.definition.schedule();
        Instant now = context.now();
        AppId last = entry.progress.lastAppId();
        if (!schedule.overlap() && last != null && apps.findLive(last) != null) {
            advance(entry, new Schedule.Tick(now, Schedule.Outcome.SKIPPED, last + " had not ended"), last);
            return;
        }
        try {
            entry.definition.checkCanStart();
            AppId id = submissions
                    .accept(submissionOf(entry.definition), null, "schedule " + schedule.name())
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
}
