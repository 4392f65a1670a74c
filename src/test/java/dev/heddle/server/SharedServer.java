package dev.heddle.server;

import dev.heddle.SharedFixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.springframework.util.FileSystemUtils;

/** Hands tests an {@link Api} to one server that they all share. Each keeps to its own applications and nodes. */
final class SharedServer implements ParameterResolver {
    private record Running(HeddleServer server, Path dataDir) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            server.close();
            FileSystemUtils.deleteRecursively(dataDir);
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Api.class;
    }

    @Override
    public Api resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return new Api(SharedFixtures.get(context, Running.class, SharedServer::start)
                .server()
                .url());
    }

    private static Running start() throws IOException {
        Path dataDir = Files.createTempDirectory("heddle-server");
        List<String> settings = List.of("--heddle.logs.max-readers=8", "--heddle.node-expiry=1h");
        return new Running(
                HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null)), dataDir);
    }
}
