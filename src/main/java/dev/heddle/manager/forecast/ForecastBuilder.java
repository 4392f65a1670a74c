package dev.heddle.manager.forecast;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Forecast;
import dev.heddle.api.Forecast.AppStart;
import dev.heddle.api.Forecast.Cause;
import dev.heddle.api.Forecast.CauseCounts;
import dev.heddle.api.Forecast.PreemptedContainer;
import dev.heddle.api.Forecast.QueueChange;
import dev.heddle.api.Forecast.StrandedApp;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.manager.ClusterImage;
import dev.heddle.manager.state.RecoveredState;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the forecast by comparing a dry run with the new queue file against one without it. */
final class ForecastBuilder {
    private static final int MAX_ENTRIES = 200;
    private static final int MAX_QUEUES = 1000;

    private final ClusterImage image;
    private final DryRun.Result with;
    private final DryRun.Result without;
    private final Map<AppId, ContainerChanges.Gain> gainsWith;
    private final Map<AppId, ContainerChanges.Gain> gainsWithout;

    ForecastBuilder(ClusterImage image, DryRun.Result with, DryRun.Result without) {
        this.image = image;
        this.with = with;
        this.without = without;
        gainsWith = with.containers().gains();
        gainsWithout = without.containers().gains();
    }

    Forecast forecast() {
        List<QueueChange> queues = queues();
        List<AppStart> starts = apps().flatMap(this::start)
                .sorted(Comparator.comparing(AppStart::cause).thenComparing(AppStart::after))
                .toList();
        List<PreemptedContainer> preemptions = apps().flatMap(app -> app.containers().stream()
                        .map(container -> preemption(app.app().app(), container.container()))
                        .filter(Objects::nonNull))
                .sorted(Comparator.comparing(PreemptedContainer::cause).thenComparing(PreemptedContainer::after))
                .toList();
        List<StrandedApp> stranded = apps().map(app -> app.app().app())
                .flatMap(this::stranded)
                .sorted(Comparator.comparing(StrandedApp::cause))
                .toList();
        return new Forecast(
                image.takenAt(),
                with.complete() && without.complete(),
                with.containers().lastChange(),
                queues.size(),
                mostRelevant(queues),
                count(starts, AppStart::cause),
                first(starts),
                count(preemptions, PreemptedContainer::cause),
                first(preemptions),
                count(stranded, StrandedApp::cause),
                first(stranded));
    }

    private Stream<RecoveredState.App> apps() {
        return image.apps().stream();
    }

    /** The new file's queues in order, and then those that it removes. */
    private List<QueueChange> queues() {
        Map<String, QueueInfo> before = byPath(without.before());
        Map<String, QueueInfo> after = byPath(with.after());
        Map<String, QueueInfo> anyway = byPath(without.after());
        return Stream.concat(after.keySet().stream(), before.keySet().stream())
                .distinct()
                .map(path -> new QueueChange(path, before.get(path), after.get(path), anyway.get(path)))
                .toList();
    }

    /** Keeps the root, which the others are shown relative to, and then prefers the queues that the file affects. */
    private static List<QueueChange> mostRelevant(List<QueueChange> queues) {
        Set<String> kept = queues.stream()
                .skip(1)
                .sorted(Comparator.comparing((QueueChange queue) -> Objects.equals(queue.after(), queue.anyway())))
                .limit(MAX_QUEUES - 1)
                .map(QueueChange::path)
                .collect(Collectors.toSet());
        return Stream.concat(queues.stream().limit(1), queues.stream().filter(queue -> kept.contains(queue.path())))
                .toList();
    }

    private Stream<AppStart> start(RecoveredState.App stored) {
        Application app = stored.app().app();
        ContainerChanges.Gain gain = gainsWith.get(app.id());
        ContainerChanges.Gain anyway = gainsWithout.get(app.id());
        ContainerChanges.Gain shown = gain != null ? gain : anyway;
        if (shown == null) {
            return Stream.empty();
        }
        int gains = gain == null ? 0 : gain.containers();
        int gainsAnyway = anyway == null ? 0 : anyway.containers();
        return Stream.of(new AppStart(
                cause(gains >= gainsAnyway, gainsAnyway >= gains),
                app.id(),
                app.name(),
                app.user(),
                app.queue(),
                stored.containers().size(),
                gains,
                gainsAnyway,
                shown.firstAfter()));
    }

    private @Nullable PreemptedContainer preemption(Application app, Container container) {
        ContainerChanges.Loss loss = with.containers().lossOf(container.id());
        ContainerChanges.Loss anyway = without.containers().lossOf(container.id());
        ContainerChanges.Loss shown = loss != null ? loss : anyway;
        if (shown == null) {
            return null;
        }
        return new PreemptedContainer(
                cause(loss != null, anyway != null),
                container.id(),
                app.name(),
                app.user(),
                app.queue(),
                workOf(container),
                container.nodeId(),
                container.resources(),
                shown.after(),
                shown.why());
    }

    private static String workOf(Container container) {
        if (container.task() != null) {
            return container.task() + "[" + container.index() + "]";
        }
        return container.master() ? "master" : container.askId();
    }

    private Stream<StrandedApp> stranded(Application app) {
        Reason reason = with.stranded().get(app.id());
        Reason anyway = without.stranded().get(app.id());
        Reason shown = reason != null ? reason : anyway;
        if (shown == null) {
            return Stream.empty();
        }
        Cause cause = cause(reason != null, hasCode(anyway, shown.code()));
        return Stream.of(new StrandedApp(cause, app.id(), app.name(), app.user(), app.queue(), shown));
    }

    private static boolean hasCode(@Nullable Reason reason, String code) {
        return reason != null && reason.code().equals(code);
    }

    private static Cause cause(boolean withFile, boolean withoutFile) {
        if (withFile) {
            return withoutFile ? Cause.ANYWAY : Cause.FILE;
        }
        return Cause.PREVENTED;
    }

    private static <T> CauseCounts count(List<T> entries, Function<T, Cause> cause) {
        List<Cause> causes = entries.stream().map(cause).toList();
        return new CauseCounts(
                Collections.frequency(causes, Cause.FILE),
                Collections.frequency(causes, Cause.PREVENTED),
                Collections.frequency(causes, Cause.ANYWAY));
    }

    private static <T> List<T> first(List<T> entries) {
        return entries.subList(0, Math.min(entries.size(), MAX_ENTRIES));
    }

    private static Map<String, QueueInfo> byPath(List<QueueInfo> queues) {
        Map<String, QueueInfo> byPath = new LinkedHashMap<>();
        queues.forEach(queue -> byPath.put(queue.path(), queue));
        return byPath;
    }
}
