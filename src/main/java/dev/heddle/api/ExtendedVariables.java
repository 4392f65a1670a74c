package dev.heddle.api;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checked variables, followed by a few more. The tasks of a group share the first part, however large it is. */
final class ExtendedVariables extends AbstractMap<String, String> {
    private static final int MAX_OWN = 8;

    private final Map<String, String> shared;
    private final List<Map.Entry<String, String>> own;

    /** Both must be checked, and pass {@link #canExtend}. One of these never wraps another, so no chain can form. */
    ExtendedVariables(Map<String, String> base, Map<String, String> more) {
        shared = base instanceof ExtendedVariables extended ? extended.shared : base;
        own = new ArrayList<>(MAX_OWN);
        own.addAll(ownOf(base));
        more.forEach((name, value) -> own.add(Map.entry(name, value)));
    }

    /** Whether the new variables are few, and replace none. */
    static boolean canExtend(Map<String, String> base, Map<String, String> more) {
        return ownOf(base).size() + more.size() <= MAX_OWN && Collections.disjoint(base.keySet(), more.keySet());
    }

    private static List<Map.Entry<String, String>> ownOf(Map<String, String> variables) {
        return variables instanceof ExtendedVariables extended ? extended.own : List.of();
    }

    @Override
    public @Nullable String get(Object name) {
        for (Map.Entry<String, String> variable : own) {
            if (variable.getKey().equals(name)) {
                return variable.getValue();
            }
        }
        return shared.get(name);
    }

    @Override
    public boolean containsKey(Object name) {
        return get(name) != null;
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public int size() {
                return shared.size() + own.size();
            }

            @Override
            public Iterator<Map.Entry<String, String>> iterator() {
                Iterator<Map.Entry<String, String>> first = shared.entrySet().iterator();
                Iterator<Map.Entry<String, String>> second = own.iterator();
                return new Iterator<>() {
                    @Override
                    public boolean hasNext() {
                        return first.hasNext() || second.hasNext();
                    }

                    @Override
                    public Map.Entry<String, String> next() {
                        return first.hasNext() ? first.next() : second.next();
                    }
                };
            }
        };
    }
}
