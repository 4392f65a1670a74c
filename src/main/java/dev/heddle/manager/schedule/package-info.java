/**
 * Schedules, which submit a stored spec at the ticks of a cron line. {@link dev.heddle.manager.schedule.ScheduleService}
 * keeps them, {@code ScheduleTicks} fires them, and {@link dev.heddle.manager.schedule.CronLine} says when.
 */
@NullMarked
package dev.heddle.manager.schedule;

import org.jspecify.annotations.NullMarked;
