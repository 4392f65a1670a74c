package dev.heddle.pins;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The promises in a Prometheus scrape: Heddle's own series, their types and labels, and the labels' fixed values. */
public final class Metrics {
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");
    private static final Set<String> FREE_VALUES = Set.of("queue", "resource", "path", "le");
    /** It has a series only for the reasons that apply at the moment. */
    private static final String SPARSE = "heddle_queue_waiting_apps";

    private Metrics() {}

    public static List<String> in(String scrape) {
        List<String> lines = new ArrayList<>();
        for (String line : scrape.lines().toList()) {
            if (line.startsWith("# TYPE heddle_")) {
                lines.add(line.substring("# TYPE ".length()));
            } else if (line.startsWith("heddle_")) {
                String name = line.split("[{ ]", 2)[0];
                List<MatchResult> labels = LABEL.matcher(line).results().toList();
                lines.add(labels.stream()
                        .map(label -> label.group(1))
                        .sorted()
                        .collect(Collectors.joining(", ", name + " {", "}")));
                labels.stream()
                        .filter(label -> !FREE_VALUES.contains(label.group(1)) && !name.equals(SPARSE))
                        .forEach(label -> lines.add(name + " " + label.group(1) + " = " + label.group(2)));
            }
        }
        return lines;
    }
}
