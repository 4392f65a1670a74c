package dev.heddle.agent.logs;

import dev.heddle.agent.container.FailureLogs;
import dev.heddle.api.ContainerId;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds why a YARN container failed. The end of its stderr seldom says: MapReduce logs to {@code syslog}, Spark logs its
 * shutdown after the error, and Python's traceback is in {@code stdout}.
 */
public record FailureExcerpt(LocalLogs logs) implements FailureLogs {
    private static final int SEARCHED_BYTES = 128 << 10;
    private static final int MAX_LOGS = 4;
    private static final int MAX_LINES = 20;
    private static final int MAX_LINE_LENGTH = 400;
    private static final int FRAMES_OF_A_CAUSE = 2;

    private static final Pattern LOG_NAME = Pattern.compile("std(err|out)|^syslog|\\.(err|log)$");
    private static final Pattern NOISE = Pattern.compile("log4j:(WARN|INFO)|SLF4J|(NOTE: )?Picked up \\w+_OPTIONS"
            + "|WARNING: (An illegal|Illegal|Please consider|Use --|All illegal|Using incubator)");
    private static final Pattern ERROR = Pattern.compile(
            "^.{0,40}\\b(ERROR|FATAL)\\b|^(Exception in thread |Error: |Error occurred |Traceback \\(most recent)");
    private static final Pattern OTHER_RECORD = Pattern.compile("^.{0,40}\\b(INFO|WARN|DEBUG|TRACE)\\b");
    private static final Pattern FRAME = Pattern.compile("\\s+(at |\\.\\.\\. \\d+ )");

    /** The last error of each log that has one. Its lines are indented, so that none passes for a note of the agent's. */
    @Override
    public String errorsOf(ContainerId id) {
        List<String> found = new ArrayList<>();
        try {
            List<String> names = logs.names(id).stream()
                    .filter(name -> LOG_NAME.matcher(name).find())
                    .limit(4L * MAX_LOGS)
                    .toList();
            for (String name : names) {
                List<String> error = lastError(endOf(id, name));
                if (!error.isEmpty() && found.size() < MAX_LOGS) {
                    found.add("the last error in " + name.replaceAll("\\p{Cntrl}", "?") + ":\n  "
                            + String.join("\n  ", error));
                }
            }
        } catch (IOException e) {
            // What was found so far still helps, and the logs tell the rest.
        }
        return String.join("\n", found);
    }

    @Override
    public String stderrOf(ContainerId id, boolean yarn) {
        String end = logs.lastErrors(id);
        return !yarn
                ? end
                : end.lines()
                        .filter(line -> !NOISE.matcher(line).lookingAt())
                        .collect(Collectors.joining("\n"))
                        .stripTrailing();
    }

    private List<String> endOf(ContainerId id, String name) throws IOException {
        try (LogView log = logs.open(id, name).orElseGet(LogView::empty)) {
            LogView.Stretch end = log.last(Long.MAX_VALUE, Math.max(0, log.size() - SEARCHED_BYTES));
            return new String(log.open(end).readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !NOISE.matcher(line).lookingAt())
                    .toList();
        }
    }

    /** With few of its stack's frames. Of a long one it keeps both ends, since the root cause comes last. */
    private static List<String> lastError(List<String> lines) {
        int start = lines.size() - 1;
        while (start >= 0 && !ERROR.matcher(lines.get(start)).find()) {
            start--;
        }
        List<String> error = new ArrayList<>();
        int frames = 0;
        for (int i = start; i >= 0 && i < lines.size(); i++) {
            String line = lines.get(i);
            if (i > start && OTHER_RECORD.matcher(line).find()) {
                break;
            }
            frames = FRAME.matcher(line).lookingAt() ? frames + 1 : 0;
            if (frames <= FRAMES_OF_A_CAUSE) {
                error.add(line.length() > MAX_LINE_LENGTH ? line.substring(0, MAX_LINE_LENGTH) + "..." : line);
            }
        }
        if (error.size() > MAX_LINES) {
            error.subList(MAX_LINES / 2, error.size() - MAX_LINES / 2).clear();
            error.add(MAX_LINES / 2, "...");
        }
        return error;
    }
}
