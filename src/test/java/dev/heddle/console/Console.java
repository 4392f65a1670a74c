package dev.heddle.console;

import dev.heddle.busy.BusyCluster;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.server.HeddleServer;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.springframework.util.FileSystemUtils;

/** A busy server with authentication on, and a browser. The tests of one class share it. */
final class Console implements AutoCloseable {
    static final int NODES = 60;

    final Path folder = Files.createTempDirectory("heddle-console");
    final String url;
    final String adminToken;
    final HeddleClient admin;
    final BusyCluster cluster;
    final Browser browser;
    private final HeddleServer server;

    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Console.class;
        }

        @Override
        public Console resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Console.class, key -> start(), Console.class);
        }

        private static Console start() {
            try {
                return new Console();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Console() throws IOException {
        Path data = folder.resolve("server");
        server = HeddleServer.start(new ServerOptions(0, "127.0.0.1", data, false, List.of(AuthSettings.ENABLE), null));
        url = server.url().toString();
        adminToken = Files.readString(data.resolve(AdminTokenFile.NAME)).strip();
        admin = new HeddleClient(Connection.to(url).withToken(adminToken));
        cluster = BusyCluster.start(url, adminToken, NODES);
        browser = new Browser(folder);
    }

    /** Opens a view, such as {@code /nodes?state=LOST}, as the admin. */
    void open(String view) {
        openAs(adminToken, view);
    }

    /** With the token already in the tab, which spares a visit to the form. */
    void openAs(String token, String view) {
        setStorage("sessionStorage.setItem('heddle.token', arguments[0])", token);
        browser.open(url + "/#" + view);
        browser.awaitText("#session", "Sign out");
    }

    void openSignedOut(String view) {
        setStorage("");
        browser.open(url + "/#" + view);
    }

    /** Follows a link within the open console. */
    void go(String view) {
        browser.script("location.hash = arguments[0]", view);
    }

    private void setStorage(String script, Object... arguments) {
        if (!browser.url().startsWith(url + "/")) {
            browser.open(url + "/");
        }
        browser.script("sessionStorage.clear(); " + script, arguments);
    }

    @Override
    public void close() throws IOException {
        try (server;
                cluster) {
            browser.close();
        }
        FileSystemUtils.deleteRecursively(folder);
    }
}
