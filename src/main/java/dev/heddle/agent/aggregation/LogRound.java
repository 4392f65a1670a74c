package dev.heddle.agent.aggregation;

import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.api.ContainerId;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The logs that go into one aggregated file. Of a log that has rolled before, it takes only what is new. */
final class LogRound implements AggregatedFiles.Source {
    private static final int CHECKED_BYTES = 1024;

    /** {@code checksum} is of the bytes before {@code size}, and tells a log that has grown from one that was replaced. */
    record Mark(long size, long checksum) {}

    private final LocalLogs logs;
    private final boolean rolling;
    private final Map<String, Mark> earlier;
    private final Map<String, Mark> marks = new HashMap<>();
    private final Map<ContainerId, List<String>> chosen = new LinkedHashMap<>();

    LogRound(LocalLogs logs, boolean rolling, Map<String, Mark> earlier) {
        this.logs = logs;
        this.rolling = rolling;
        this.earlier = rolling ? earlier : Map.of();
    }

    void add(ContainerId id, Predicate<String> selected) throws IOException {
        for (String name : logs.names(id)) {
            Mark mark = earlier.get(key(id, name));
            if (mark != null) {
                marks.put(key(id, name), mark);
            }
            if (selected.test(name) && (!rolling || hasNews(id, name, mark))) {
                chosen.computeIfAbsent(id, first -> new ArrayList<>()).add(name);
            }
        }
    }

    List<ContainerId> containers() {
        return List.copyOf(chosen.keySet());
    }

    /** Once the file is written: how far each log that still exists has been taken. */
    Map<String, Mark> marks() {
        return marks;
    }

    @Override
    public void copy(ContainerId id, Path folder) throws IOException {
        Files.createDirectories(folder);
        for (String name : chosen.getOrDefault(id, List.of())) {
            try (LogView log = logs.open(id, name).orElseGet(LogView::empty)) {
                logs.copy(id, name, log, newFrom(log, earlier.get(key(id, name))), folder);
                if (rolling) {
                    marks.put(key(id, name), new Mark(log.size(), checksum(log, log.size())));
                }
            }
        }
    }

    private boolean hasNews(ContainerId id, String name, @Nullable Mark mark) throws IOException {
        try (LogView log = logs.open(id, name).orElseGet(LogView::empty)) {
            return newFrom(log, mark) < log.size();
        }
    }

    /** If the log's cap has dropped the bytes at the mark, they cannot be compared. */
    private static long newFrom(LogView log, @Nullable Mark mark) throws IOException {
        boolean grown = mark != null
                && mark.size() <= log.size()
                && (!isWhole(log, mark.size()) || checksum(log, mark.size()) == mark.checksum());
        return mark != null && grown ? mark.size() : 0;
    }

    private static boolean isWhole(LogView log, long end) {
        long start = Math.max(0, end - CHECKED_BYTES);
        return log.gap() == null || log.gap().end() <= start || log.gap().start() >= end;
    }

    private static long checksum(LogView log, long end) throws IOException {
        CRC32 sum = new CRC32();
        if (isWhole(log, end)) {
            sum.update(log.open(new LogView.Stretch(Math.max(0, end - CHECKED_BYTES), end))
                    .readAllBytes());
        }
        return sum.getValue();
    }

    private static String key(ContainerId id, String name) {
        return id + "/" + name;
    }
}
