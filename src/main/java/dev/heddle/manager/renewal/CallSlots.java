package dev.heddle.manager.renewal;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;

/** Lets a number of calls with the same key run at once. The others wait in order. */
final class CallSlots<K> {
    private final int limit;
    private final Map<K, Line> lines = new HashMap<>();

    private static final class Line {
        final Queue<Runnable> waiting = new ArrayDeque<>();
        int running;
    }

    CallSlots(int limit) {
        this.limit = limit;
    }

    void enter(K key, Runnable call) {
        Line line = lines.computeIfAbsent(key, first -> new Line());
        if (line.running < limit) {
            line.running++;
            call.run();
        } else {
            line.waiting.add(call);
        }
    }

    void leave(K key) {
        Line line = Objects.requireNonNull(lines.get(key));
        Runnable next = line.waiting.poll();
        if (next != null) {
            next.run();
        } else if (--line.running == 0) {
            lines.remove(key);
        }
    }
}
