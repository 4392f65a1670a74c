package dev.heddle.hadoop.rm;

import dev.heddle.manager.access.Caller;
import dev.heddle.server.rpc.RpcCaller;
import java.time.Duration;
import java.util.function.Function;
import org.apache.hadoop.ipc.Server;

/** Whoever made the call that this handler thread is serving, as {@code identity} finds them. */
record CurrentCaller(Function<Server.Call, Caller> identity) implements RpcCaller {
    @Override
    public String address() {
        return Server.getRemoteAddress();
    }

    @Override
    public Duration age() {
        return CallDetails.age();
    }

    @Override
    public Caller authenticate() {
        return identity.apply(CallDetails.current());
    }
}
