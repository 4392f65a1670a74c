package dev.heddle.hadoop.clients;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Durations;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.records.LaunchContexts;
import dev.heddle.hadoop.records.SubmissionOptions;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** Turns YARN's submission contexts into specs. */
final class SubmissionContexts {
    private static final int MAX_NAME_LENGTH = 256;
    private static final int MAX_ATTEMPTS = 100;

    private SubmissionContexts() {}

    /** {@code largest} is what the submitter was told that a container may have. */
    static AppSpec fromYarn(
            ApplicationSubmissionContext context,
            Resources largest,
            AllocationRules rules,
            Configuration conf,
            boolean overRpc)
            throws YarnException {
        if (context.getReservationID() != null) {
            throw YarnExceptions.unsupported("submitApplication with a reservation");
        }
        Long lifetime = context.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME);
        AppSpec.Builder spec = AppSpec.builder()
                .id(context.getApplicationId() == null ? null : YarnIds.fromYarn(context.getApplicationId()))
                .name(oneLine(context.getApplicationName()))
                .type(Objects.requireNonNullElse(
                        oneLine(context.getApplicationType()), YarnConfiguration.DEFAULT_APPLICATION_TYPE))
                .queue(oneLine(context.getQueue()))
                .tags(context.getApplicationTags().stream()
                        .filter(tag -> !tag.isBlank())
                        .sorted()
                        .toList())
                .priority(
                        context.getPriority() == null
                                ? 0
                                : context.getPriority().getPriority())
                .timeout(lifetime == null || lifetime <= 0 ? null : Duration.ofSeconds(lifetime))
                .yarn(options(context, overRpc));
        if (context.getUnmanagedAM()) {
            return spec.unmanaged().build();
        }

        return spec.master(master(context, largest, rules, overRpc))
                .forgetFailuresAfter(Durations.ofYarnMillis(context.getAttemptFailuresValidityInterval()))
                .maxAttempts(attempts(context, conf))
                .keepContainers(context.getKeepContainersAcrossApplicationAttempts())
                .build();
    }

    /** The adapter leaves log aggregation to the site's settings, and has no token cancelled. */
    private static @Nullable YarnOptions options(ApplicationSubmissionContext context, boolean overRpc) {
        YarnOptions given = SubmissionOptions.fromYarn(context);
        if (overRpc) {
            return given;
        }
        return given.acls().isEmpty() && given.nodeLabel() == null
                ? null
                : new YarnOptions(given.acls(), null, given.nodeLabel(), true);
    }

    private static MasterSpec master(
            ApplicationSubmissionContext context, Resources largest, AllocationRules rules, boolean overRpc)
            throws YarnException {
        if (context.getAMContainerSpec() == null) {
            throw new YarnException("the submission has no launch context for its master, and is not unmanaged");
        }
        Optional<ResourceRequest> request =
                Objects.requireNonNullElse(context.getAMContainerResourceRequests(), List.<ResourceRequest>of())
                        .stream()
                        .filter(each -> ResourceRequest.isAnyLocation(each.getResourceName()))
                        .findFirst();
        if (request.isPresent() && !request.get().getRelaxLocality()) {
            throw YarnExceptions.unsupported("submitApplication with a master that is bound to a host or rack");
        }
        Resource size = request.map(ResourceRequest::getCapability).orElseGet(context::getResource);
        String label = request.map(ResourceRequest::getNodeLabelExpression).orElseGet(context::getNodeLabelExpression);
        return MasterSpec.of(
                LaunchContexts.fromYarn(context.getAMContainerSpec()),
                checked(size, largest, rules),
                overRpc ? Capabilities.with(YarnRecords.labels(label), Capabilities.RPC) : YarnRecords.labels(label));
    }

    private static Resources checked(@Nullable Resource asked, Resources largest, AllocationRules rules)
            throws YarnException {
        if (asked == null) {
            throw new InvalidResourceRequestException("the submission names no resources for its master");
        }
        Resources size = YarnRecords.fromYarn(asked);
        Resources given = rules.forMaster(size, largest);
        if (given.isZero() || !Resources.NONE.fitsIn(size) || !size.fitsIn(largest)) {
            throw new InvalidResourceRequestException("the master asks for " + asked
                    + "; a container needs more than zero, and may have up to " + largest);
        }
        return given;
    }

    /** Spark's master works out from the same setting whether its attempt is the last. */
    private static int attempts(ApplicationSubmissionContext context, Configuration conf) {
        int attempts = context.getMaxAppAttempts() > 0
                ? context.getMaxAppAttempts()
                : conf.getInt(YarnConfiguration.RM_AM_MAX_ATTEMPTS, YarnConfiguration.DEFAULT_RM_AM_MAX_ATTEMPTS);
        return Math.min(attempts, MAX_ATTEMPTS);
    }

    /** YARN takes any text, and Hive names a job by its query. */
    private static @Nullable String oneLine(@Nullable String text) {
        String line =
                text == null ? "" : text.replaceAll("[\\p{Cc}\\p{Cs}]+", " ").strip();
        if (line.length() > MAX_NAME_LENGTH) {
            boolean splitsPair = Character.isHighSurrogate(line.charAt(MAX_NAME_LENGTH - 1));
            line = line.substring(0, splitsPair ? MAX_NAME_LENGTH - 1 : MAX_NAME_LENGTH);
        }
        return line.isEmpty() ? null : line;
    }
}
