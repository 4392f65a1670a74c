package dev.heddle.queuefile;

import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue that the file declares, with its path and its parent. */
record DeclaredQueue(
        String path, QueueConfig queue, @Nullable DeclaredQueue parent) {
    /** Stands for any queue that is created from a template. */
    static final String CREATED = "*";

    static DeclaredQueue root(SchedulerConfig config) {
        return new DeclaredQueue(QueueConfig.ROOT, config.root(), null);
    }

    QueueSettings settings() {
        return queue.settings();
    }

    List<DeclaredQueue> children() {
        return queue.children().stream().map(this::child).toList();
    }

    /** The leaf that its template would make. */
    Optional<DeclaredQueue> created() {
        return Optional.ofNullable(queue.template())
                .map(template -> child(new QueueConfig(CREATED, template, List.of(), null)));
    }

    Stream<DeclaredQueue> andBelow() {
        return Stream.concat(Stream.of(this), children().stream().flatMap(DeclaredQueue::andBelow));
    }

    /** As {@link #andBelow}, with a leaf for each template. */
    Stream<DeclaredQueue> andBelowWithCreated() {
        return andBelow().flatMap(each -> Stream.concat(Stream.of(each), each.created().stream()));
    }

    /** The nearest first. */
    Stream<DeclaredQueue> ancestors() {
        return Stream.iterate(parent, Objects::nonNull, DeclaredQueue::parent);
    }

    private DeclaredQueue child(QueueConfig child) {
        return new DeclaredQueue(path + "." + child.name(), child, this);
    }
}
