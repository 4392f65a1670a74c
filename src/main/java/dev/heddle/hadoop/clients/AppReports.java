package dev.heddle.hadoop.clients;

import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnExitStatus;
import dev.heddle.api.YarnVcores;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationResourceUsageReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeout;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** Applications, attempts and containers as YARN reports them. */
record AppReports(URI server, YarnVcores vcores) {
    /** YARN's form of a deadline. */
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT)
            .withZone(ZoneId.systemDefault());

    /** MapReduce's client takes this host to mean that there is no master to connect to. */
    private static final String NONE = "N/A";

    ApplicationReport of(Application app) {
        MasterAddress master = Objects.requireNonNullElse(app.master(), MasterAddress.NONE);
        ApplicationReport report = ApplicationReport.newInstance(
                YarnIds.toYarn(app.id()),
                app.attemptId() == null ? null : YarnIds.toYarn(app.attemptId()),
                app.user(),
                app.queue(),
                app.name(),
                orNone(master.host()),
                Objects.requireNonNullElse(master.port(), -1),
                null,
                state(app.state()),
                app.diagnostics(),
                master.link(server.toString(), app.id(), app.kind() == Application.Kind.UNMANAGED),
                millis(app.submittedAt()),
                millis(app.startedAt()),
                millis(app.finishedAt()),
                FinalApplicationStatus.valueOf(app.finalStatus().name()),
                usage(app),
                orNone(master.trackingUrl()),
                (float) app.progress(),
                app.type(),
                null);
        report.setSubmitTime(millis(app.submittedAt()));
        report.setApplicationTags(Set.copyOf(app.tags()));
        report.setUnmanagedApp(app.kind() == Application.Kind.UNMANAGED);
        report.setPriority(Priority.newInstance(app.priority()));
        report.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, lifetime(app)));
        return report;
    }

    ApplicationAttemptReport of(Attempt attempt) {
        MasterAddress master = Objects.requireNonNullElse(attempt.master(), MasterAddress.NONE);
        return ApplicationAttemptReport.newInstance(
                YarnIds.toYarn(attempt.id()),
                orNone(master.host()),
                Objects.requireNonNullElse(master.port(), -1),
                master.link(server.toString(), attempt.id().app(), attempt.masterContainerId() == null),
                orNone(master.trackingUrl()),
                attempt.diagnostics(),
                state(attempt.state()),
                attempt.masterContainerId() == null ? null : YarnIds.toYarn(attempt.masterContainerId()),
                millis(attempt.createdAt()),
                millis(attempt.finishedAt()));
    }

    ContainerReport of(Container container) {
        boolean over = container.state() == Container.State.COMPLETED;
        return ContainerReport.newInstance(
                YarnIds.toYarn(container.id()),
                YarnRecords.toYarn(container.resources()),
                YarnIds.toYarn(container.nodeId()),
                Priority.UNDEFINED,
                millis(container.grantedAt()),
                millis(container.finishedAt()),
                container.diagnostics(),
                server + "/api/v1/containers/" + container.id() + "/logs",
                YarnExitStatus.of(container),
                over ? ContainerState.COMPLETE : ContainerState.RUNNING,
                server.getScheme() + "://" + container.nodeId());
    }

    static YarnApplicationState state(Application.State state) {
        return state == Application.State.UNKNOWN
                ? YarnApplicationState.ACCEPTED
                : YarnApplicationState.valueOf(state.name());
    }

    static YarnApplicationState stateOfResult(FinalStatus status) {
        return switch (status) {
            case SUCCEEDED -> YarnApplicationState.FINISHED;
            case KILLED -> YarnApplicationState.KILLED;
            case FAILED, UNDEFINED -> YarnApplicationState.FAILED;
        };
    }

    static ApplicationTimeout lifetime(Application app) {
        if (app.timeout() == null) {
            return ApplicationTimeout.newInstance(ApplicationTimeoutType.LIFETIME, "UNLIMITED", -1);
        }
        Instant expiry = app.submittedAt().plus(app.timeout());
        long secondsLeft = app.state().ended()
                ? 0
                : Duration.between(Instant.now(), expiry).toSeconds();
        return ApplicationTimeout.newInstance(
                ApplicationTimeoutType.LIFETIME, TIME.format(expiry), Math.max(0, secondsLeft));
    }

    /** Reads the end of a lifetime, as {@link #lifetime} writes it. */
    static Instant expiry(String text) throws YarnException {
        try {
            Instant expiry = OffsetDateTime.parse(text, TIME).toInstant();
            if (!expiry.isAfter(Instant.now())) {
                throw new YarnException("the lifetime's end, " + text + ", has passed");
            }
            return expiry;
        } catch (DateTimeParseException e) {
            throw new YarnException(
                    "the lifetime's end is \"" + text + "\"; write it like 2030-01-31T12:00:00.000+0000", e);
        }
    }

    static long millis(@Nullable Instant time) {
        return time == null ? 0 : time.toEpochMilli();
    }

    private static YarnApplicationAttemptState state(Attempt.State state) {
        return state == Attempt.State.UNKNOWN
                ? YarnApplicationAttemptState.NEW
                : YarnApplicationAttemptState.valueOf(state.name());
    }

    private ApplicationResourceUsageReport usage(Application app) {
        Map<String, Long> seconds = new HashMap<>();
        app.resourceSeconds()
                .forEach((name, amount) -> seconds.put(
                        name.equals(Resources.MEMORY_MB) ? ResourceInformation.MEMORY_URI : YarnRecords.yarnName(name),
                        Math.round(amount)));
        return ApplicationResourceUsageReport.newInstance(
                app.containers(),
                0,
                YarnRecords.toYarn(vcores.ofContainers(app.used(), app.containers())),
                YarnRecords.toYarn(Resources.NONE),
                YarnRecords.toYarn(vcores.ofContainers(app.used(), app.containers())),
                seconds,
                0,
                0,
                new HashMap<>());
    }

    private static String orNone(@Nullable String text) {
        return text == null || text.isBlank() ? NONE : text;
    }
}
