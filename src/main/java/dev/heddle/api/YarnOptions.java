package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a YARN submission that Heddle's own specs lack.
 *
 * @param acls who may see or change the application, under {@code VIEW_APP} and {@code MODIFY_APP}
 * @param nodeLabel the node label of its master's requests that name none
 * @param keepTokens whether its delegation tokens are not to be cancelled at its end
 */
@Experimental
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record YarnOptions(
        Map<String, String> acls,
        @Nullable LogAggregation logAggregation,
        @Nullable String nodeLabel,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean keepTokens) {
    public static final YarnOptions NONE = new YarnOptions(Map.of(), null, null, false);

    /** Each container's token repeats these texts. */
    private static final int MAX_TEXT_LENGTH = 4096;

    private static final int MAX_ACL_LENGTH = 16 << 10;
    private static final int MAX_LABEL_LENGTH = 255;

    /** YARN's LogAggregationContext. */
    public record LogAggregation(
            @Nullable String include,
            @Nullable String exclude,
            @Nullable String rolledInclude,
            @Nullable String rolledExclude,
            @Nullable String policyClass,
            @Nullable String policyParameters) {

        public LogAggregation {
            Stream.of(include, exclude, rolledInclude, rolledExclude, policyClass, policyParameters)
                    .filter(Objects::nonNull)
                    .forEach(text ->
                            Checks.range("the length of a field of logAggregation", text.length(), 0, MAX_TEXT_LENGTH));
        }
    }

    public YarnOptions {
        nodeLabel = nodeLabel == null || nodeLabel.isBlank() ? null : nodeLabel.strip();
        if (nodeLabel != null) {
            Checks.range("the length of nodeLabel", nodeLabel.length(), 1, MAX_LABEL_LENGTH);
        }
        acls = Checks.map("acls", acls);
        acls.values().forEach(acl -> Checks.range("the length of a list in acls", acl.length(), 0, MAX_ACL_LENGTH));
        for (String kind : acls.keySet()) {
            if (!kind.equals("VIEW_APP") && !kind.equals("MODIFY_APP")) {
                throw new IllegalArgumentException("acls has " + Checks.quote(kind) + "; write VIEW_APP or MODIFY_APP");
            }
        }
    }
}
