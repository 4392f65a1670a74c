package dev.heddle.manager.node;

import dev.heddle.api.Node;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which nodes to list.
 *
 * @param states none means all
 * @param search part of the id, the rack or a label written {@code key=value}, in any case
 */
public record NodeFilter(
        Set<Node.State> states,
        @Nullable String rack,
        @Nullable String search) {
    public static final NodeFilter ALL = new NodeFilter(Set.of(), null, null);

    public NodeFilter {
        search = search == null ? null : search.strip().toLowerCase(Locale.ROOT);
    }

    public boolean matches(NodeSummary node) {
        return (states.isEmpty() || states.contains(node.state()))
                && (rack == null || rack.equals(node.rack()))
                && (search == null || mentions(node, search));
    }

    private static boolean mentions(NodeSummary node, String part) {
        return contains(node.id().toString(), part)
                || contains(node.rack(), part)
                || node.labels().entrySet().stream()
                        .anyMatch(label -> contains(label.getKey() + "=" + label.getValue(), part));
    }

    private static boolean contains(String text, String part) {
        return text.toLowerCase(Locale.ROOT).contains(part);
    }
}
