/**
 * Chooses the nodes for a demand ({@code NodeChooser}), with delay scheduling for locality, gangs, and reservations for
 * demands that smaller ones keep overtaking ({@code ReservationPolicy}). {@code BlockedDemands} keeps what cannot be
 * placed out of the loop. Which queue an application gets is decided in {@code QueuePlacement}.
 *
 * <p>A new rule for which nodes a request may use starts as a field of {@code api.Placement}, and of {@code TaskSpec}
 * and {@code Ask}, which repeat its fields. If the rule depends only on
 * the request and the node, as labels do, add it to {@code Shape.Key} and {@code Shape.matches}. If it depends on
 * the application, as the blacklist does, add it to {@code Demand.accepts}; if it counts containers, to
 * {@code PlannedNodes} too. That class sees one demand, so a rule between groups must also count the others'
 * reservations and {@code PreemptionPlan}.
 *
 * <p>Then give the rule a filter in {@code explain.WhyNoNode}, so that users are told when it makes them wait. One that
 * is in {@code Shape} goes before the filter for exclusive labels. Any other goes beside the blacklist's, and in
 * {@code standingOf} and {@code tellsNodesApart}.
 */
@NullMarked
package dev.heddle.scheduler.placement;

import org.jspecify.annotations.NullMarked;
