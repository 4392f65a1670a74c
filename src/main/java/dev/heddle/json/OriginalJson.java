package dev.heddle.json;

import dev.heddle.api.Page;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;

/** The JSON from which records were read, with the fields and enum values that this version does not know. */
public final class OriginalJson {
    /** By identity, since records that differ only in what is unknown are equal; weak, since a wait polls for days. */
    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object value, @Nullable ReferenceQueue<Object> unused) {
            super(value, unused);
            hash = System.identityHashCode(value);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Object value = get();
            return this == other || (value != null && other instanceof Key key && key.refersTo(value));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    private final Map<Key, JsonNode> trees = new HashMap<>();
    private final ReferenceQueue<Object> unused = new ReferenceQueue<>();

    public synchronized void remember(Object value, byte[] body) {
        for (Reference<?> gone = unused.poll(); gone != null; gone = unused.poll()) {
            trees.remove(gone);
        }
        JsonNode tree = Json.mapper()
                .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(body);
        trees.put(new Key(value, unused), tree);
        if (value instanceof Page<?> page) {
            for (int i = 0; i < page.items().size(); i++) {
                trees.put(
                        new Key(page.items().get(i), unused), tree.path("items").path(i));
            }
        }
    }

    /** The JSON of a value or of a page's items, if it was remembered. A value that was made here stands for itself. */
    public synchronized Object of(Object value) {
        JsonNode tree = trees.get(new Key(value, null));
        if (tree == null && value instanceof Page<?> page) {
            return new Page<>(page.items().stream().map(this::of).toList(), page.next());
        }
        return tree == null ? value : tree;
    }
}
