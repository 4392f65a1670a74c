package dev.heddle.queuefile;

import dev.heddle.json.DocumentValue;
import dev.heddle.scheduler.config.QueueConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds where things are written in a file that {@link YamlReader} has read, for mistakes that only the whole shows. */
final class PlaceLines {
    private static final String MAPPING = "a mapping";

    private PlaceLines() {}

    /**
     * The places are the top-level keys, rules like {@code placement[0]}, and queues' paths. A queue's line is that of its
     * {@code min}, if it has one.
     */
    static Map<String, Integer> of(DocumentValue document) {
        Map<String, Integer> lines = new HashMap<>();
        Map<String, DocumentValue> top = document.entries(MAPPING);
        top.forEach((key, value) -> lines.put(key, value.line()));
        List<DocumentValue> rules = items(top, "placement");
        for (int index = 0; index < rules.size(); index++) {
            lines.put("placement[" + index + "]", rules.get(index).line());
        }
        addBelow(QueueConfig.ROOT, top, lines);
        return lines;
    }

    private static void addBelow(String parent, Map<String, DocumentValue> settings, Map<String, Integer> lines) {
        DocumentValue template = settings.get("children");
        if (template != null) {
            lines.put(parent + "." + DeclaredQueue.CREATED, template.line());
        }
        for (DocumentValue entry : items(settings, "queues")) {
            Map<String, DocumentValue> own = entry.isMapping() ? entry.entries(MAPPING) : Map.of();
            String path = parent + "." + own.getOrDefault("name", entry).text("a name");
            lines.put(path, own.getOrDefault("min", entry).line());
            addBelow(path, own, lines);
        }
    }

    private static List<DocumentValue> items(Map<String, DocumentValue> settings, String key) {
        DocumentValue list = settings.get(key);
        return list == null || list.isEmpty() ? List.of() : list.items();
    }
}
