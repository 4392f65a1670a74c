package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The server's answer to a master that registers.
 *
 * @param maxResources the most of each resource that one node has
 * @param containers the application's live containers, but for the master's own
 * @param granted how many containers each ask has had in this attempt
 * @param nodeTokens for the nodes of {@code containers}
 * @param nodeLabel a YARN submission's node label, which its master's requests have unless they name one
 * @param acls a YARN submission's access lists, as in {@link YarnOptions#acls}
 */
public record RegisterReply(
        long responseId,
        String queue,
        Resources maxResources,
        List<Grant> containers,
        Map<String, Integer> granted,
        Map<NodeId, String> nodeTokens,
        @Experimental @Nullable String nodeLabel,

        @Experimental @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> acls) {
    public RegisterReply {
        containers = Checks.list("containers", containers);
        granted = Checks.map("granted", granted);
        nodeTokens = Checks.map("nodeTokens", nodeTokens);
        acls = Checks.map("acls", acls);
    }

    @Override
    public String toString() {
        return "RegisterReply[" + queue + ", " + containers + ", " + granted + "]";
    }
}
