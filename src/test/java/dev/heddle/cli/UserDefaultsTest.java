package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Env;
import dev.heddle.api.Page;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.client.Samples;
import dev.heddle.client.ScriptedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserDefaultsTest {
    private final ScriptedServer server = new ScriptedServer();
    private final Screen screen = new Screen();
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    Path home;

    @BeforeEach
    void answerAnything() throws IOException {
        server.otherwise(call -> ScriptedServer.Answer.json(Samples.running(1)));
        environment.put("HOME", home.toString());
        Files.createDirectories(home.resolve(".config/heddle"));
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void theFileFillsInWhatTheCommandLineLeavesOut() throws IOException {
        Files.writeString(home.resolve(".config/heddle/token"), "s3cret\n");
        configure("""
                tokenFile: token
                queue: research
                retries: 2
                run:
                  memory: 4Gi
                  detach: yes
                  gang: true
                  tag: [one, two]
                  env: {A: 1.10, B: file, C: ~/c}
                """);

        assertThat(run("run", "--retries", "5", "--gang=false", "-e", "B=flag", "--tag=mine", "echo", "--queue"))
                .isZero();

        AppSpec spec = server.lastCall().as(AppSpec.class);
        TaskSpec tasks = spec.tasks().get(0);
        assertThat(server.lastCall().header("Authorization")).isEqualTo("Bearer s3cret");
        assertThat(spec.queue()).isEqualTo("research");
        assertThat(spec.tags()).containsExactly("mine");
        assertThat(tasks.retries()).isEqualTo(5);
        assertThat(tasks.gang()).isFalse();
        assertThat(tasks.size().memoryMb()).isEqualTo(4096);
        assertThat(tasks.env()).isEqualTo(Map.of("A", "1.10", "B", "flag", "C", home + "/c"));
    }

    @Test
    void aDefaultNumberOfRetriesDoesNotKeepAServiceFromStarting() throws IOException {
        configure("retries: 2\n");

        assertThat(run("run", "--service", "serve")).isZero();

        assertThat(server.lastCall().as(AppSpec.class).tasks().get(0).service()).isTrue();
    }

    @Test
    void theQueueIsForNewWorkThatNamesNoneAndMovesNothing() throws IOException {
        configure("queue: research\n");
        Path bare = Files.writeString(home.resolve("bare.yaml"), "tasks: [{command: a}]");
        Path own = Files.writeString(home.resolve("own.yaml"), "queue: prod\ntasks: [{command: a}]");

        run("submit", bare.toString());
        assertThat(server.lastCall().as(AppSpec.class).queue()).isEqualTo("research");
        run("submit", own.toString());
        assertThat(server.lastCall().as(AppSpec.class).queue()).isEqualTo("prod");
        assertThat(run("change", "17")).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("nothing to change");
    }

    @Test
    void theTokenGoesNeitherToAnotherServerNorPastAVariable() throws IOException {
        Files.writeString(home.resolve("token"), "s3cret");
        configure("token-file: ~/token\n");
        try (ScriptedServer other = new ScriptedServer()) {
            other.otherwise(call -> ScriptedServer.Answer.json(Samples.running(1)));
            run("status", "--json", "--server", other.url().toString(), "17");
            assertThat(other.lastCall().header("Authorization")).isEmpty();
        }
        run("status", "--json", "--server", server.url() + "/", "17");
        assertThat(server.lastCall().header("Authorization")).isEqualTo("Bearer s3cret");

        environment.put(Env.TOKEN, "other");
        run("status", "--json", "17");
        assertThat(server.lastCall().header("Authorization")).isNotEqualTo("Bearer s3cret");
    }

    @Test
    void aSectionThatNamesAnotherServerSendsOnlyATokenOfItsOwn() throws IOException {
        Files.writeString(home.resolve("token"), "s3cret");
        Files.writeString(home.resolve("second"), "second");
        try (ScriptedServer other = new ScriptedServer()) {
            other.otherwise(call -> ScriptedServer.Answer.json(Samples.running(1)));
            configure("token-file: ~/token\nstatus: {server: '" + other.url() + "'}\n");
            run("status", "--json", "17");
            assertThat(other.lastCall().header("Authorization")).isEmpty();
            run("status", "--json", "--server", server.url().toString(), "17");
            assertThat(server.lastCall().header("Authorization")).isEqualTo("Bearer s3cret");

            configure("token-file: ~/token\nstatus: {server: '" + other.url() + "', token-file: ~/second}\n");
            run("status", "--json", "17");
            assertThat(other.lastCall().header("Authorization")).isEqualTo("Bearer second");
            run("status", "--json", "--server", server.url().toString(), "17");
            assertThat(server.lastCall().header("Authorization")).isEmpty();
        }
    }

    @Test
    void aSubcommandHasItsOwnSectionAndAFileOfCommentsIsFine() throws IOException {
        server.otherwise(call -> ScriptedServer.Answer.json(new Page<>(List.of(), null)));
        configure("queues:\n  users: {json: true}\n");
        assertThat(run("queues", "users")).isZero();
        assertThat(screen.out()).contains("\"items\"");

        environment.put("XDG_CONFIG_HOME", home.toString());
        Files.writeString(Files.createDirectory(home.resolve("heddle")).resolve("config.yaml"), "# nothing yet\n");
        assertThat(run("apps", "--server", server.url().toString())).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            qeue: a                 | line 2: unknown field "qeue"; did you mean "queue"?
            token: s3cret           | line 2: unknown field "token"
            apps: {limt: 3}         | line 2: apps: unknown field "limt"; did you mean "limit"?
            timeout: 5              | line 2: timeout: "5" is not a duration
            retries: many           | line 2: retries: 'many' is not an int
            quiet: maybe            | line 2: quiet is "maybe"; it must be true or false
            queue: [a, b]           | line 2: queue is a list
            agent: {memory: 1Gi}    | only commands that call a server
            """)
    void aMistakeIsRefusedWithItsLine(String line, String message) throws IOException {
        configure(line);

        assertThat(run("run", "-d", "true")).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err())
                .contains(home + "/.config/heddle/config.yaml: ", message)
                .doesNotContain("s3cret");
        assertThat(server.calls()).isEmpty();
    }

    private void configure(String yaml) throws IOException {
        Files.writeString(home.resolve(".config/heddle/config.yaml"), "server: " + server.url() + "\n" + yaml);
    }

    private int run(String... words) {
        return Main.run(screen.terminal, environment, words);
    }
}
