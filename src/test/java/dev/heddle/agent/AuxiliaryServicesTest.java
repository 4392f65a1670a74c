package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.Resources;
import dev.heddle.api.StartRequest;
import dev.heddle.client.AgentClient;
import dev.heddle.client.Connection;
import dev.heddle.token.ContainerToken;
import dev.heddle.token.NodeToken;
import dev.heddle.token.Signer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuxiliaryServicesTest extends AgentScenario {
    private static final Signer SIGNER = new Signer(FakeServer.KEY);

    @TempDir
    static Path plugins;

    @BeforeAll
    static void packPlugins() throws IOException {
        pack("noting.jar", NotingService.class.getName());
        pack("broken.jar", "org.example.Missing");
    }

    @Override
    AgentOptions.Builder options() {
        return super.options()
                .with(set -> set.services = services("noting:notes=" + folder.resolve("notes"), "noting.jar"));
    }

    @Test
    void aServiceGetsItsDataBeforeTheProcessAndTheMasterGetsItsMetadata() {
        long later = System.currentTimeMillis() + 3_600_000;
        AgentClient master = new AgentClient(
                Connection.to(server.node().url()), new NodeToken(1, later, agent.id(), APP.attempt(1)).sign(SIGNER));
        String token = new ContainerToken(later, agent.id(), FIRST, "ada", Resources.of(64, 1)).sign(SIGNER);

        assertThat(master.start(new StartRequest(List.of(new StartRequest.Item(token, using("noting", "key")))))
                        .serviceData())
                .isEqualTo(Map.of("noting", base64("hello")));
        server.awaitEnd(FIRST);
        assertThat(server.stdout(FIRST)).isEqualTo("key");
    }

    @Test
    void aYarnContainerIsToldEachServicesMetadata() {
        run(FIRST, shell("printenv NM_AUX_SERVICE_noting").withDialect(Launch.Dialect.YARN));

        assertThat(server.stdout(FIRST)).isEqualTo(base64("hello") + "\n");
    }

    @Test
    void anApplicationIsStartedOnceAgainAfterARestartAndStoppedAtItsEnd() throws IOException {
        run(FIRST, using("noting", "key"));
        run(SECOND, using("noting", "other"));
        Path record = dataDir().resolve("state/services/applications/" + APP + ".noting.json");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(record)))
                .isEqualTo("rw-------");

        restartAgent();
        server.finish(APP);
        eventually(() -> !Files.exists(record));

        String started = "start " + APP + " with key";
        assertThat(Files.readAllLines(folder.resolve("notes")))
                .containsExactly("start on 127.0.0.1", started, "stop", "start on 127.0.0.1", started, "stop " + APP);
    }

    @Test
    void aMissingOrFaultyServiceFailsOnlyItsContainer() {
        ContainerStatus missing = run(FIRST, using("shuffle", "key"));
        assertThat(missing.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(missing.diagnostics()).contains("\"shuffle\"", "runs only noting", "--aux-service shuffle");

        assertThat(run(SECOND, using("noting", "poison")).diagnostics())
                .contains("service noting could not start " + APP, "NoClassDefFoundError: some/Library");
        assertThat(run(THIRD, using("noting", "key")).succeeded()).isTrue();
    }

    @Test
    void aServiceThatCannotBeHadKeepsTheAgentFromStarting() {
        agent.close();
        assertRefused(services("noting", "noting.jar"), "noting could not start", "set notes=FILE");
        assertRefused(services("noted", "noting.jar"), "\"noted\"", "noting", "--plugin-path");
        assertRefused(services("noting", "absent.jar"), "absent.jar is missing");
        assertRefused(services("noting", "broken.jar"), "broken.jar", "org.example.Missing");
        assertThatThrownBy(() -> services("noting:port", "noting.jar")).hasMessageContaining("NAME:k=v");
    }

    private void assertRefused(ServiceOptions services, String... words) {
        assertThatThrownBy(() -> Agent.start(
                        options().with(set -> set.services = services).build()))
                .isInstanceOf(AgentStartException.class)
                .hasMessageContainingAll(words);
    }

    private static ServiceOptions services(String service, String jar) {
        return ServiceOptions.parse(List.of(service), List.of(plugins.resolve(jar)));
    }

    private static Launch using(String service, String data) {
        return shell("cat \"$HEDDLE_APP_DIR/gift\"").withServiceData(Map.of(service, base64(data)));
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private static void pack(String name, String provider) throws IOException {
        String classFile = NotingService.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(plugins.resolve(name)));
                InputStream bytes = NotingService.class.getResourceAsStream("/" + classFile)) {
            jar.putNextEntry(new JarEntry(classFile));
            bytes.transferTo(jar);
            jar.putNextEntry(new JarEntry("META-INF/services/" + AuxiliaryService.class.getName()));
            jar.write(provider.getBytes(UTF_8));
        }
    }
}
