/**
 * Decides which application gets which container on which node, and explains why the others wait. The scheduler knows
 * nothing of life cycles, and has no thread, lock, I/O or clock of its own.
 *
 * <p>{@code Scheduler} is the facade, and {@code SchedulerCore} holds the loop. The loop takes the first {@code Demand}
 * (an ask) in scheduling order, checks the limits, chooses nodes and records the grant. A demand that is refused is
 * blocked until the cause changes.
 *
 * <p>Each package uses only those before it: {@code config} (settings), {@code resource} (vectors), {@code state}
 * (queues, applications and nodes), {@code queue} (the tree, shares and limits), {@code placement} (nodes and
 * reservations), {@code preemption}, {@code explain} (reasons for waiting), and this one.
 *
 * <p>A new rule for which queue an application gets goes in {@code QueuePlacement}. A new rule for which nodes a
 * request may use is described in {@code placement}.
 */
@NullMarked
package dev.heddle.scheduler;

import org.jspecify.annotations.NullMarked;
