package dev.heddle.e2e;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Token;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * What a pinned data directory holds, as its release told it. It lies beside the directories, so a field that is added
 * here is null for the earlier releases.
 *
 * @param finished a job that read an upload, and left a log and an output
 * @param running a job with one task done, one running and a second stage to come
 * @param waiting a job with an upload and a secret, which its queue holds back behind {@code running}
 * @param endedUnseen a task that exited when neither the agent nor the server lived
 * @param master a launched master with two running workers
 * @param unmanaged a master outside the cluster, with its token
 * @param grant the running container of {@code unmanaged}
 * @param pipeline null for 0.1.0
 * @param keyId the nodes' newest key, which is not the first; a server that finds it old rolls it over
 * @param answers by route, the answers that time does not change
 */
record PinnedWork(
        AppId finished,
        AppId running,
        AppId waiting,
        ContainerId endedUnseen,
        AppId master,
        Application unmanaged,
        ContainerId grant,
        PinnedPipeline pipeline,
        Token token,
        int keyId,
        String finishedSpec,
        Map<String, JsonNode> answers) {
    static final String FILE = PinnedCluster.DATA + "/work.json";
    static final String IDEMPOTENCY_KEY = "once";

    /** It stands in every pid file. No system counts so far, so no agent can take a stranger for its container. */
    static final String NO_PID = Integer.toString(Integer.MAX_VALUE);
}
