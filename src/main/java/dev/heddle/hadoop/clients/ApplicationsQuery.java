package dev.heddle.hadoop.clients;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.ApplicationsRequestScope;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/** Finds the applications that a {@link GetApplicationsRequest} asks for, newest first. */
final class ApplicationsQuery {
    private ApplicationsQuery() {}

    /** Of those that have ended, it gives only the {@code maxEnded} that ended last. */
    static List<Application> run(ClientCalls heddle, GetApplicationsRequest request, int maxEnded) {
        List<Application> found = new ArrayList<>();
        Queue<Application> ended =
                new PriorityQueue<>(Comparator.comparingLong(app -> AppReports.millis(app.finishedAt())));
        matching(heddle, request).forEachOrdered(app -> {
            (app.state().ended() ? ended : found).add(app);
            if (ended.size() > maxEnded) {
                ended.remove();
            }
        });
        found.addAll(ended);
        found.sort(Comparator.comparing(Application::id).reversed());
        return found;
    }

    private static Stream<Application> matching(ClientCalls heddle, GetApplicationsRequest request) {
        Set<YarnApplicationState> wanted = orEmpty(request.getApplicationStates());
        Application.State[] states = Stream.of(Application.State.values())
                .filter(state -> state != Application.State.UNKNOWN && wanted.contains(AppReports.state(state)))
                .toArray(Application.State[]::new);
        if (states.length == 0 && !wanted.isEmpty()) {
            return Stream.empty();
        }
        Set<String> users = request.getScope() == ApplicationsRequestScope.OWN
                ? Set.of(heddle.user())
                : orEmpty(request.getUsers());
        Set<String> tags = orEmpty(request.getApplicationTags());
        AppFilter filter = AppFilter.ALL.inStates(states);
        if (users.size() == 1) {
            filter = filter.ofUser(users.iterator().next());
        }
        return heddle.apps(filter)
                .filter(app -> admits(users, app.user()::equals) && admits(request.getUsers(), app.user()::equals))
                .filter(app -> admits(request.getApplicationTypes(), app.type()::equalsIgnoreCase))
                .filter(app -> admits(request.getQueues(), queue -> isIn(app.queue(), queue)))
                .filter(app -> admits(tags, tag -> app.tags().stream().anyMatch(tag::equalsIgnoreCase)))
                .filter(app -> request.getName() == null || request.getName().equals(app.name()))
                .filter(app -> inRange(request, "getStartRange", app.submittedAt()))
                .filter(app -> inRange(request, "getFinishRange", app.finishedAt()))
                .limit(Math.max(0, request.getLimit()));
    }

    /** Whether the queue, or one above it, goes by this name. */
    private static boolean isIn(String path, String queue) {
        return ("." + path + ".").contains("." + queue + ".");
    }

    private static boolean admits(@Nullable Set<String> choices, Predicate<String> matches) {
        return choices == null || choices.isEmpty() || choices.stream().anyMatch(matches);
    }

    /** By reflection, as the class of a range has one name in shaded Hadoop and another in plain Hadoop. */
    private static boolean inRange(GetApplicationsRequest request, String getter, @Nullable Instant time) {
        try {
            Object range = GetApplicationsRequest.class.getMethod(getter).invoke(request);
            return range == null
                    || (Boolean)
                            range.getClass().getMethod("contains", Object.class).invoke(range, AppReports.millis(time));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Hadoop's " + getter + " gives no range that Heddle knows", e);
        }
    }

    private static <T> Set<T> orEmpty(@Nullable Set<T> set) {
        return set == null ? Set.of() : set;
    }
}
