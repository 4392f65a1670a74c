package dev.heddle.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LaunchLimitsTest {
    private static final Launch PLAIN = Launch.of(Command.shell("true"));

    @Test
    void thousandsOfLibrariesAndLargeCredentialsFit() {
        List<FileSpec> jars = IntStream.range(0, 3000)
                .mapToObj(i -> FileSpec.of("hdfs://namenode.example.org:8020/user/ana/.sparkStaging/"
                                + "application_1700000000000_0001/some-library_2.13-4.0." + i + ".jar")
                        .withVersion("1700000000000"))
                .toList();

        assertThatCode(() ->
                        LaunchLimits.check("master", PLAIN.withFiles(jars).withCredentials("AAAA".repeat(100_000))))
                .doesNotThrowAnyException();
    }

    @Test
    void aWordMayBeAsLongAsLinuxTakes() {
        String longest = "x".repeat((128 << 10) - "A=".length() - 1);

        assertThat(LaunchLimits.objectionToSent(PLAIN.withEnv(Map.of("A", longest)), longest.length()))
                .isEmpty();
        refused(PLAIN.withSecrets(Map.of("A", longest + "x")), "secrets.A has 131072 bytes");
        refused(Launch.of(Command.exec("echo", "é".repeat(64 << 10))), "an argument of command has 131072 bytes");
    }

    @Test
    void tinyValuesAndEscapesCountAsWhatTheyCost() {
        refused(
                PLAIN.withEnv(IntStream.range(0, 11_000).boxed().collect(Collectors.toMap(i -> "V" + i, i -> ""))),
                "1536 KiB");
        refused(Launch.of(Command.shell("#" + "\1".repeat(400_000))), "2048 KiB");
        refused(Launch.of(Command.shell("<LOG_DIR>".repeat(10_000))).withDialect(Launch.Dialect.YARN), "2048 KiB");
        refused(
                PLAIN.withOutputs(
                        IntStream.range(0, 2000).mapToObj(i -> "o" + i).toList()),
                "name a folder or a pattern");
    }

    private static void refused(Launch launch, String words) {
        assertThatThrownBy(() -> LaunchLimits.check("launch", launch)).hasMessageContaining(words);
    }
}
