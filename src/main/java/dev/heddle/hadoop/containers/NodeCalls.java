package dev.heddle.hadoop.containers;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.StartReply;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** What {@link NodeProtocol} needs of an agent, as the calling master. A refusal is a {@code ProblemException}. */
public interface NodeCalls {

    record Start(Token token, Launch launch, Map<String, String> acls) {}

    /** The container that a token claims to be for. Nothing else about the token is checked. */
    ContainerId containerOf(@Nullable Token token) throws InvalidToken;

    StartReply start(List<Start> starts);

    ContainerStatus status(ContainerId id);

    void stop(ContainerId id);

    void signal(NodeReply.Signalling command) throws YarnException;
}
