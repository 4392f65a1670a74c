/**
 * Jobs: applications whose tasks the server runs itself. {@link dev.heddle.manager.job.JobDriver} runs the task groups
 * in order, and {@code JobTaskGroup} turns the fields of a {@code TaskSpec} into requests and launches. Its parts share
 * {@code GroupTasks}, and each has one subject: {@code GroupDependencies}, {@code TaskRetries}, {@code GangRetries},
 * {@code ServiceTasks} and {@code KilledTasks}.
 */
@NullMarked
package dev.heddle.manager.job;

import org.jspecify.annotations.NullMarked;
