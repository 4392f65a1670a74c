package dev.heddle.hadoop.records;

import dev.heddle.api.YarnOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.jspecify.annotations.Nullable;

/** Converts the parts of a submission that Heddle's own specs lack. */
public final class SubmissionOptions {
    private SubmissionOptions() {}

    public static YarnOptions fromYarn(ApplicationSubmissionContext context) {
        return new YarnOptions(
                aclsOf(context.getAMContainerSpec()),
                fromYarn(context.getLogAggregationContext()),
                context.getNodeLabelExpression(),
                !context.getCancelTokensWhenComplete());
    }

    public static Map<String, String> aclsOf(@Nullable ContainerLaunchContext launch) {
        Map<String, String> acls = new TreeMap<>();
        if (launch != null) {
            launch.getApplicationACLs().forEach((kind, acl) -> acls.put(kind.name(), acl));
        }
        return acls;
    }

    public static Map<ApplicationAccessType, String> aclsToYarn(Map<String, String> acls) {
        Map<ApplicationAccessType, String> lists = new HashMap<>();
        acls.forEach((kind, acl) -> lists.put(ApplicationAccessType.valueOf(kind), acl));
        return lists;
    }

    public static YarnOptions.@Nullable LogAggregation fromYarn(@Nullable LogAggregationContext logs) {
        return logs == null
                ? null
                : new YarnOptions.LogAggregation(
                        logs.getIncludePattern(),
                        logs.getExcludePattern(),
                        logs.getRolledLogsIncludePattern(),
                        logs.getRolledLogsExcludePattern(),
                        logs.getLogAggregationPolicyClassName(),
                        logs.getLogAggregationPolicyParameters());
    }

    public static @Nullable LogAggregationContext logAggregation(YarnOptions options) {
        YarnOptions.LogAggregation logs = options.logAggregation();
        return logs == null
                ? null
                : LogAggregationContext.newInstance(
                        logs.include(),
                        logs.exclude(),
                        logs.rolledInclude(),
                        logs.rolledExclude(),
                        logs.policyClass(),
                        logs.policyParameters());
    }
}
