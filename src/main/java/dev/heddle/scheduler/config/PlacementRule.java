package dev.heddle.scheduler.config;

import org.jspecify.annotations.Nullable;

/**
 * One way of finding a new application's queue. The first rule that yields a leaf wins; if none does, the application
 * is refused.
 *
 * @param who the submitters to whom it applies; all if null
 * @param queue a name or a path, for {@link Kind#QUEUE} only
 * @param parent the path below which the rule's queue is looked for; the root if null. It and {@code queue} may hold
 *     {@code %user}, {@code %primaryGroup} and {@code %secondaryGroup}
 * @param create whether a queue that does not exist is created; otherwise the rule yields nothing
 */
public record PlacementRule(
        Kind kind,
        @Nullable AccessList who,
        @Nullable String queue,
        @Nullable String parent,
        boolean create) {
    public enum Kind {
        /** The queue that the application names. */
        SPECIFIED,
        USER,
        /** The submitter's first group. */
        GROUP,
        /** The first of the submitter's other groups that has a queue. */
        SECONDARY_GROUP,
        /** The rule's own {@code queue}, or else {@code default}. */
        QUEUE,
        REJECT
    }

    public static PlacementRule of(Kind kind) {
        return new PlacementRule(kind, null, null, null, false);
    }

    /** Whether {@code create} is set and has an effect: a secondary group is picked only if it has a queue. */
    public boolean createsQueues() {
        return create && kind != Kind.SECONDARY_GROUP;
    }
}
