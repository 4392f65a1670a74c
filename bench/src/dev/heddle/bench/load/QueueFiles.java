package dev.heddle.bench.load;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Queue files of any size. */
public final class QueueFiles {
    /** A leaf below the root, besides the numbered ones. */
    public static final String SPARE = "spare";

    private static final int LEAVES_A_PARENT = 25;

    private QueueFiles() {}

    public static String leaf(int number) {
        return "q" + number;
    }

    /** The leaves are numbered from 0, and share their parent's guarantee equally. */
    public static String withLeaves(int leaves) {
        StringBuilder yaml = new StringBuilder("queues:\n  - {name: " + SPARE + ", min: 1w}\n");
        for (int first = 0; first < leaves; first += LEAVES_A_PARENT) {
            yaml.append("  - name: p" + first / LEAVES_A_PARENT + "\n    min: 1w\n    queues: ")
                    .append(IntStream.range(first, Math.min(leaves, first + LEAVES_A_PARENT))
                            .mapToObj(number -> "{name: " + leaf(number) + ", min: 1w}")
                            .collect(Collectors.joining(", ", "[", "]\n")));
        }
        return yaml.toString();
    }
}
