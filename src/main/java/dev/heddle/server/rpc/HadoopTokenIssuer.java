package dev.heddle.server.rpc;

import dev.heddle.api.HadoopToken;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import java.util.concurrent.CompletableFuture;

/** Gives a caller over HTTP a delegation token, which only Hadoop's libraries can write. */
public interface HadoopTokenIssuer {
    CompletableFuture<HadoopToken> issue(Caller caller, DelegationToken.Bearer bearer);
}
