package dev.heddle.client;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.IssuedStream;
import dev.heddle.api.Stdin;
import dev.heddle.api.TerminalSize;
import java.io.IOException;
import java.util.Map;

/** Opens streams into containers, and gives 409 for one that is not running. Get one from {@link HeddleClient#streams}. */
public final class StreamClient {
    private final Connection connection;

    StreamClient(Connection connection) {
        this.connection = connection;
    }

    /**
     * Runs a command beside a running container's own: as its user, in its folder, variables, limits and image. Closing
     * the stream kills the command.
     */
    public ContainerStream exec(ContainerId id, ExecRequest request) {
        return openStream(id, ApiRequest.post(request, "containers", id, "exec"));
    }

    /** For a launch with {@link Stdin#PIPE}. It takes the place of any earlier stream, and says where that left off. */
    public ContainerStream openStdin(ContainerId id) {
        return openStream(id, ApiRequest.post(Map.of(), "containers", id, "stdin"));
    }

    /** For a launch with {@link Stdin#TERMINAL}, once. Closing the stream hangs the terminal up. */
    public ContainerStream openTerminal(ContainerId id, TerminalSize size) {
        return openStream(id, ApiRequest.post(size, "containers", id, "terminal"));
    }

    /** One TCP connection to a port that the launch names. */
    public ContainerStream openPort(ContainerId id, String port) {
        return openStream(id, ApiRequest.post(Map.of(), "containers", id, "ports", port));
    }

    private ContainerStream openStream(ContainerId id, ApiRequest request) {
        IssuedStream issued = connection.call(request, IssuedStream.class);
        ContainerStream stream = connection
                .send(ApiRequest.get("containers", id, "streams", issued.id()).upgrading())
                .asContainerStream();
        try {
            return stream.start();
        } catch (IOException e) {
            stream.close();
            throw new UnreachableException("the stream to " + id + " was lost as it opened", e);
        }
    }
}
