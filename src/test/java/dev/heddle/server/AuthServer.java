package dev.heddle.server;

import dev.heddle.SharedFixtures;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.api.Upload;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.springframework.util.FileSystemUtils;

/** One server with authentication on, for the tests that need it. Its identity provider was down when it started. */
final class AuthServer implements AutoCloseable {
    static final String OPERATORS_NODE_TOKEN = "chosen-by-the-operator-for-every-node";

    final MockProvider provider = new MockProvider();
    final Path dataDir = Files.createTempDirectory("heddle-auth");
    final HeddleServer server;
    final Api api;
    final String admin;

    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == AuthServer.class;
        }

        @Override
        public AuthServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return SharedFixtures.get(context, AuthServer.class, AuthServer::new);
        }
    }

    private AuthServer() throws IOException {
        // As Notepad saves it.
        Path nodeTokens = Files.writeString(dataDir.resolve("nodes"), "\uFEFF" + OPERATORS_NODE_TOKEN + "\r\n");
        List<String> settings = List.of(
                AuthSettings.ENABLE,
                "--heddle.node-expiry=1h",
                // There Spring's own default is to believe X-Forwarded-For.
                "--spring.main.cloud-platform=kubernetes",
                "--heddle.auth.node-token-file=" + nodeTokens,
                "--heddle.auth.oidc.issuer=" + provider.issuer(),
                "--heddle.auth.oidc.audience=heddle",
                "--heddle.auth.oidc.groups-claim=realm.roles",
                "--heddle.auth.oidc.admin-groups=ops");
        server = HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null));
        api = new Api(server.url());
        admin = Files.readString(dataDir.resolve(AdminTokenFile.NAME)).strip();
    }

    Api.Answer get(String token, String path) {
        return api.get(path, "Authorization", "Bearer " + token);
    }

    Api.Answer send(String token, String method, String path, Object body) {
        return api.send(method, path, body, "Authorization", "Bearer " + token);
    }

    Api.Answer post(String token, String path, Object body) {
        return send(token, "POST", path, body);
    }

    String token(TokenRequest request) {
        return post(admin, "tokens", request).as(Token.class).secret();
    }

    String user(String name, String... groups) {
        return token(TokenRequest.forUser(Role.USER, name, groups));
    }

    String upload(String token, String content) {
        return api.post(
                        "files",
                        content,
                        "Authorization",
                        "Bearer " + token,
                        "Content-Type",
                        "application/octet-stream")
                .as(Upload.class)
                .sha256();
    }

    /** A job of one task that has its container on a new node, which nothing else fits. */
    Container runOn(String host, String token) {
        String node = """
                {"nodeId": "%s:1", "resources": {"memoryMb": 512, "vcores": 1}, "labels": {"is": "%s"}}""".formatted(host, host);
        post(OPERATORS_NODE_TOKEN, "nodes/register", node).as(NodeReply.class);
        String job = "{\"tasks\": [{\"command\": \"true\", \"labels\": {\"is\": \"" + host + "\"}}]}";
        AppId id = post(token, "apps", job).as(Application.class).id();
        return get(token, "apps/" + id + "/containers")
                .page(Container.class)
                .items()
                .get(0);
    }

    @Override
    public void close() throws IOException {
        server.close();
        provider.close();
        FileSystemUtils.deleteRecursively(dataDir);
    }
}
