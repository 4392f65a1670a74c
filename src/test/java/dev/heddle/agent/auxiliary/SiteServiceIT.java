package dev.heddle.agent.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.plugin.ApplicationContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class SiteServiceIT {
    private record App(String id, String user, String text, List<Path> localDirs) implements ApplicationContext {
        App(int number, String text) {
            this("application_7_000" + number, "ada", text, List.of());
        }

        @Override
        public byte[] data() {
            return text.getBytes(UTF_8);
        }
    }

    private static final String KEPT = "start application_7_0001 of ada with key";

    @TempDir
    Path folder;

    @Test
    void aServiceThatFailsToStartExitsOrHangsIsStartedAgainWithTheOtherApplications() throws IOException {
        SiteServiceOptions options = new NotingSite(folder.resolve("site")).options(NotingSite.CLASS, "");
        SiteService.Times times =
                new SiteService.Times(Duration.ofSeconds(10), Duration.ofMinutes(2), Duration.ofMillis(500));
        try (AgentDataDir dataDir = AgentDataDir.tryOpen(folder.resolve("data")).orElseThrow();
                SiteService service = new SiteService(
                        "noting",
                        NotingSite.CLASS,
                        new ServiceLauncher(options, dataDir, "localhost", Account.ofAgent()).prepare("noting"),
                        dataDir.localDirs(),
                        times)) {
            Path broken =
                    Files.createFile(Files.createDirectories(dataDir.root().resolve("aux-services/noting/recovery"))
                            .resolve("broken"));
            service.start(List.of(new App(1, "key"), new App(2, "ends"))).join();
            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(() -> assertRefused(service, "any", "it is down", "its port is taken"));
            var unused = service.stopApplication("application_7_0002");
            Files.delete(broken);
            awaitKept(1);

            service.startApplication(new App(3, "throw"), () -> {}).join();
            assertRefused(service, "exit", "exited with 9");
            awaitKept(2);
            assertRefused(service, "hang", "could not start application_7_0004");
            awaitKept(3);
        }
        assertThat(NotingSite.notes(folder.resolve("data")))
                .containsOnlyOnce("stop application_7_0002")
                .endsWith(KEPT, "stop");
    }

    private static void assertRefused(SiteService service, String data, String... words) {
        assertThatThrownBy(() ->
                        service.startApplication(new App(4, data), () -> {}).join())
                .hasMessageContainingAll(words);
    }

    private void awaitKept(long times) {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> NotingSite.notes(folder.resolve("data")).stream()
                                .filter(KEPT::equals)
                                .count()
                        == times);
    }
}
