package dev.heddle.scheduler;

import dev.heddle.api.QueueInfo;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.QueueFigures;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The details of a queue and of those below it, which any thread may read. They hold while its figures do. */
record QueueDetails(QueueFigures figures, Function<QueueInfo, QueueDetail> own, Map<String, QueueDetails> children) {
    /** Takes the details of unchanged queues from {@code earlier}. */
    static QueueDetails of(Queue queue, @Nullable QueueDetails earlier, SchedulerCore core) {
        QueueFigures figures = queue.figures(core.kinds);
        if (earlier != null && earlier.figures.equals(figures)) {
            return earlier;
        }
        Map<String, QueueDetails> children = new LinkedHashMap<>();
        for (Queue child : queue.children()) {
            children.put(child.name(), of(child, earlier == null ? null : earlier.children.get(child.name()), core));
        }
        return new QueueDetails(figures, QueueDetail.of(queue, core), children);
    }

    /** @param infos of the same queues, depth first */
    List<QueueDetail> with(List<QueueInfo> infos) {
        List<QueueDetail> details = new ArrayList<>();
        addTo(details, infos.iterator());
        return details;
    }

    private void addTo(List<QueueDetail> details, Iterator<QueueInfo> infos) {
        details.add(own.apply(infos.next()));
        children.values().forEach(child -> child.addTo(details, infos));
    }
}
