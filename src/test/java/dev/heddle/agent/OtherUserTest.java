package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.agent.account.Isolation;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "--run-as needs setpriv")
@EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "only root can become another user")
class OtherUserTest extends AgentScenario {
    @Override
    AgentOptions.Builder options() {
        try {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return super.options()
                .with(set -> set.isolation = new Isolation(
                        Isolation.Executor.AUTO, false, null, "submitter", Set.of(), Duration.ofSeconds(1), Map.of()));
    }

    @Test
    void aContainerIsItsSubmitterAndOwnsItsFoldersAndPipesButNotItsWrapper() {
        launch(FIRST, "nobody", shell("""
                echo $(id -un) $USER $LOGNAME
                [ "$HOME" = ~nobody ] && [ "$(id -G)" = "$(id -G nobody)" ] && echo at home
                grep -c 'NoNewPrivs:.1' /proc/self/status
                stat -c '%U %a' . "$HEDDLE_LOG_DIR" "$HEDDLE_APP_DIR"
                touch "$TMPDIR/mine" && echo wrote
                [ -d ../../wrappers ] && [ ! -x ../../wrappers ] && echo closed > /dev/stdout
                exit 7"""));

        assertThat(server.awaitEnd(FIRST).exitCode()).isEqualTo(7);
        assertThat(server.stdout(FIRST).lines())
                .containsExactly(
                        "nobody nobody nobody",
                        "at home",
                        "1",
                        "nobody 700",
                        "nobody 700",
                        "nobody 700",
                        "wrote",
                        "closed");
    }

    @Test
    void valuesAndCredentialsReachTheOtherUserUnchanged() {
        String odd = "a 'b' \"c\" $(d) `e` \\\n\\\\ \t ÁÈé日本\n".repeat(400);
        String script = "printf %s \"$ODD\" \"$HIDDEN\"; cat \"$HEDDLE_CREDENTIALS_FILE\" #" + "x".repeat(110_000);
        Map<String, Object> launch = Map.of(
                "command", script, "env", Map.of("ODD", odd), "secrets", Map.of("HIDDEN", "h"), "credentials", "a2V5");
        launch(FIRST, "nobody", Json.read(Json.write(launch), Launch.class));

        assertThat(server.awaitEnd(FIRST).succeeded())
                .as("%s", server.status(FIRST))
                .isTrue();
        assertThat(server.stdout(FIRST)).isEqualTo(odd + "hkey");
    }

    @Test
    void anotherUsersContainerIsAdoptedAndStopped() {
        launch(FIRST, "nobody", shell("setsid sleep 300 & echo $!; wait"));
        String child = server.awaitLine(FIRST);

        restartAgent();
        server.stop(FIRST, ExitReason.KILLED);

        assertThat(server.awaitEnd(FIRST).exitCode()).isEqualTo(143);
        assertThat(isAlive(child)).isFalse();
    }

    @Test
    void filesAreNeverPutIntoAWorkingFolderThatTheUserAlreadyOwns() throws IOException {
        Path work = dataDir().resolve("work");
        CompletableFuture<String> ownerDuringFetch = new CompletableFuture<>();
        HttpServer web = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        web.createContext("/", exchange -> {
            ownerDuringFetch.complete(
                    Files.getOwner(work.resolve(SECOND.toString())).getName());
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        web.start();
        try {
            launch(FIRST, "nobody", shell("touch left"));
            server.awaitEnd(FIRST);
            eventually(() -> Files.notExists(work.resolve(FIRST + "/left")));

            String source = "http://127.0.0.1:" + web.getAddress().getPort() + "/words";
            launch(
                    SECOND,
                    "nobody",
                    shell("test -O in/words").withFiles(List.of(FileSpec.of(source, "in/words", FileSpec.Type.FILE))));

            assertThat(server.awaitEnd(SECOND).succeeded()).isTrue();
            assertThat(ownerDuringFetch).isCompletedWithValue("root");
        } finally {
            web.stop(0);
        }
    }

    @Test
    void anUnknownSubmitterFailsOnlyItsContainer() {
        launch(FIRST, "no-such-user", shell("true"));
        launch(SECOND, "nobody", shell("true"));

        ContainerStatus end = server.awaitEnd(FIRST);
        assertThat(end.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(end.diagnostics()).contains("no user named no-such-user", "create that account");
        assertThat(server.awaitEnd(SECOND).succeeded()).isTrue();
    }

    private void launch(ContainerId id, String user, Launch launch) {
        server.launch(List.of(new NodeReply.Start(id, user, Resources.of(64, 1), launch)));
    }
}
