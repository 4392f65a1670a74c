package dev.heddle.cli.admin;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Resources;
import dev.heddle.api.Sizes;
import dev.heddle.cli.terminal.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an application's containers were given, against what they used. Only those that were measured count.
 *
 * @param memoryMb the most that one was given
 * @param peakMemoryMb the most that one used
 * @param memoryMbSeconds what each was given, times its run
 * @param peakMemoryMbSeconds the peak of each, times its run
 * @param vcoreSeconds what each was given, times its run
 */
record JobEfficiency(
        @Nullable AppId id,
        String name,
        int containers,
        long memoryMb,
        long peakMemoryMb,
        double memoryMbSeconds,
        double peakMemoryMbSeconds,
        double vcoreSeconds,
        double cpuSeconds) {
    static final int MAX_CONTAINERS = 10_000;

    private static final JobEfficiency TOTAL = new JobEfficiency(null, "(total)", 0, 0, 0, 0, 0, 0, 0);

    static JobEfficiency of(Application app, Stream<Container> containers, Instant now) {
        return containers
                .limit(MAX_CONTAINERS)
                .flatMap(container -> of(container, now).stream())
                .reduce(new JobEfficiency(app.id(), app.name(), 0, 0, 0, 0, 0, 0, 0), JobEfficiency::plus);
    }

    private static Optional<JobEfficiency> of(Container container, Instant now) {
        ContainerUsage used = container.usage();
        if (used == null || used.peakMemoryMb() == 0 || container.startedAt() == null) {
            return Optional.empty();
        }
        Instant end = Objects.requireNonNullElse(container.finishedAt(), now);
        double seconds =
                Math.max(0, Duration.between(container.startedAt(), end).toMillis()) / 1000.0;
        Resources given = container.resources();
        return Optional.of(new JobEfficiency(
                null,
                "",
                1,
                given.memoryMb(),
                used.peakMemoryMb(),
                given.memoryMb() * seconds,
                used.peakMemoryMb() * seconds,
                given.vcores() * seconds,
                used.cpuMs() / 1000.0));
    }

    private JobEfficiency plus(JobEfficiency more) {
        return new JobEfficiency(
                id,
                name,
                containers + more.containers,
                Math.max(memoryMb, more.memoryMb),
                Math.max(peakMemoryMb, more.peakMemoryMb),
                memoryMbSeconds + more.memoryMbSeconds,
                peakMemoryMbSeconds + more.peakMemoryMbSeconds,
                vcoreSeconds + more.vcoreSeconds,
                cpuSeconds + more.cpuSeconds);
    }

    static String table(List<JobEfficiency> jobs) {
        JobEfficiency total = jobs.stream().reduce(TOTAL, JobEfficiency::plus);
        return new Table<JobEfficiency>()
                .column("ID", JobEfficiency::id)
                .column("NAME", JobEfficiency::name)
                .figures("CONTAINERS", JobEfficiency::containers)
                .figures("MEMORY", job -> Sizes.formatMb(job.memoryMb))
                .figures("PEAK", job -> Sizes.formatMb(job.peakMemoryMb))
                .figures("MEMORY-USED", job -> percent(job.peakMemoryMbSeconds, job.memoryMbSeconds))
                .figures("VCORE-HOURS", job -> String.format(Locale.ROOT, "%,.3f", job.vcoreSeconds / 3600))
                .figures("CPU-USED", job -> percent(job.cpuSeconds, job.vcoreSeconds))
                .render(Stream.concat(jobs.stream(), Stream.of(total)).toList());
    }

    private static @Nullable String percent(double used, double given) {
        return given == 0 ? null : Math.round(100 * used / given) + "%";
    }
}
