package dev.heddle.scheduler.resource;

import dev.heddle.api.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The index of each resource in a {@link ResourceVector}. An ask for an unknown resource gets no index, so users cannot
 * make the vectors longer.
 */
public final class ResourceKinds {
    public static final int MEMORY = 0;
    private static final int VCORES = 1;
    /** So that a set of resources fits a {@code long}. Later names count as something that no node has. */
    private static final int MAX_KINDS = Long.SIZE;

    private final List<String> names = new ArrayList<>(List.of(Resources.MEMORY_MB, Resources.VCORES));

    /** One that learns no more names, for another thread. */
    public ResourceKinds copy() {
        ResourceKinds copy = new ResourceKinds();
        copy.names.addAll(names.subList(copy.count(), count()));
        return copy;
    }

    public int count() {
        return names.size();
    }

    public String name(int resource) {
        return names.get(resource);
    }

    /** Returns whether a name was new. */
    public boolean learn(Resources resources) {
        int before = names.size();
        for (String name : resources.countable().keySet()) {
            if (names.size() < MAX_KINDS && !names.contains(name)) {
                names.add(name);
            }
        }
        return names.size() > before;
    }

    public boolean knowsAll(Resources resources) {
        return names.containsAll(resources.countable().keySet());
    }

    /** Leaves out what has no index. */
    public ResourceVector vector(Resources resources) {
        ResourceVector vector = new ResourceVector();
        for (int i = 0; i < names.size(); i++) {
            long amount = resources.amount(names.get(i));
            if (amount != 0) {
                vector.set(i, amount);
            }
        }
        return vector;
    }

    public Resources resources(ResourceVector vector) {
        Map<String, Long> countable = new HashMap<>();
        for (int i = VCORES + 1; i < vector.length(); i++) {
            countable.put(names.get(i), vector.get(i));
        }
        return new Resources(vector.get(MEMORY), vector.get(VCORES), countable);
    }
}
