package dev.heddle.manager.schedule;

import dev.heddle.api.Footprint;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.json.Json;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.schedule.StoredSchedules.Definition;
import dev.heddle.manager.schedule.StoredSchedules.Progress;
import java.time.Instant;

/** One schedule as the manager holds it. */
final class LiveSchedule {
    /** A spec is held as a value, as an entry of its table, and as part of a setting. */
    private static final int COPIES = 3;

    final String key;
    final CronLine cron;
    final long bytes;
    final MemoryBudget.Charge memory;
    Definition definition;
    Progress progress;
    Instant nextAt;

    LiveSchedule(Definition definition, Progress progress, MemoryBudget budget) {
        this.key = definition.key();
        this.cron = CronLine.of(definition.schedule());
        this.bytes =
                Json.write(definition.schedule()).length + definition.buildsOn().footprint();
        this.memory = budget.open(definition.user());
        this.definition = definition;
        this.progress = progress;
        this.nextAt = cron.nextAfter(progress.doneUntil());
    }

    long footprint() {
        return Footprint.of(definition.schedule().spec()) + (COPIES - 1) * bytes;
    }

    Schedule view() {
        ScheduleSpec schedule = definition.schedule();
        return new Schedule(
                schedule.name(),
                definition.user(),
                schedule.cron(),
                schedule.zone(),
                schedule.overlap(),
                definition.paused(),
                definition.createdAt(),
                definition.paused() ? null : nextAt,
                progress.lastTick(),
                progress.lastAppId());
    }
}
