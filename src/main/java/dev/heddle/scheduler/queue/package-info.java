/**
 * The tree of queues, their guarantees, maxima and fair shares, and the limits that refuse a demand before a node is
 * chosen. A new limit is a check in {@code LimitChecker} and a {@code BlockReason}, which {@code explain.WhyLimited}
 * puts into words. Admission is in {@code state.AppAdmission}, because its counters are part of each queue.
 *
 * <p>{@code scheduler.QueuePlacement} decides which queue an application gets. For a new kind of placement rule, add a
 * {@code config.PlacementRule.Kind}, give its queue name in {@code RuleQueuePaths}, and read it from the file in
 * {@code dev.heddle.queuefile}.
 */
@NullMarked
package dev.heddle.scheduler.queue;

import org.jspecify.annotations.NullMarked;
