package dev.heddle.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.Indexes;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Sizes;
import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.token.AttemptToken;
import dev.heddle.token.ContainerToken;
import dev.heddle.token.Keys;
import dev.heddle.token.NodeToken;
import dev.heddle.token.ServerToken;
import dev.heddle.token.Signer;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A parser refuses in the one way that its callers expect, or gives a value that survives being written and read. */
class ParsersFuzzTest {
    private static final String CONTAINER = "container_e03_1700000000000_0017_01_000002";

    @Test
    void ids() throws Exception {
        words(AppId::parse, AppId::toString, "application_1700000000000_0017");
        words(AttemptId::parse, AttemptId::toString, "appattempt_1700000000000_0017_000001");
        words(ContainerId::parse, ContainerId::toString, CONTAINER);
        words(NodeId::parse, NodeId::toString, "n1.example.org:8042", "[::1]:8042");
    }

    @Test
    void sizesDurationsAndIndexes() throws Exception {
        words(Sizes::parseMb, mb -> mb + "Mi", "512Mi", "1.5g", "2GB");
        words(Durations::parse, Durations::format, "500ms", "30s", "2h", "7d");
        words(Indexes::parse, Indexes::format, "3,17,40-45", "0");
    }

    @Test
    void noAlteredTokenIsAccepted() throws Exception {
        Signer key = new Signer(Signer.newKey(1, new Random(1)));
        Keys keys = id -> id == 1 ? key : null;
        ContainerId container = ContainerId.parse(CONTAINER);
        NodeId node = new NodeId("n1", 8042);

        token(new AttemptToken(container.attempt()).sign(key), text -> AttemptToken.verify(text, keys));
        token(new NodeToken(3, 10, node, container.attempt()).sign(key), text -> NodeToken.verify(text, keys, 0));
        token(new ServerToken(3, 10, node).sign(key), text -> ServerToken.verify(text, keys, 0));
        token(
                new ContainerToken(10, node, container, "ada", Resources.of(1024, 1)).sign(key),
                text -> ContainerToken.verify(text, keys, 0));
    }

    @Test
    void specs() throws Exception {
        documents(
                Samples.SPECS,
                body -> Documents.read(body, AppSpec.class),
                spec -> assertThat(Json.read(Json.write(spec), AppSpec.class).tasks())
                        .hasSameSizeAs(spec.tasks()));
    }

    @Test
    void aBrokenEscapeInYamlIsRefused() {
        for (String escape : List.of("u", "x", "UFFFFFFFF\"", "U7FFFFFFF\"")) {
            byte[] yaml = ("name: \"\\" + escape).getBytes(UTF_8);
            assertThatThrownBy(() -> Documents.open(yaml)).as(escape).isInstanceOf(ProblemException.class);
        }
    }

    @Test
    void queueFiles() throws Exception {
        documents(Samples.QUEUE_FILES, QueueFile::parse, file -> {
            assertThat(QueueFile.parse(file.text().getBytes(UTF_8)).config()).isEqualTo(file.config());
            assertThat(file.toYaml()).isNotBlank();
        });
    }

    private static <T> void words(Function<String, T> parse, Function<T, String> format, String... samples)
            throws Exception {
        Fuzz.run(300, List.of(samples), text -> {
            T value;
            try {
                value = parse.apply(text);
            } catch (IllegalArgumentException refused) {
                return false;
            }
            assertThat(parse.apply(format.apply(value))).isEqualTo(value);
            return true;
        });
    }

    private static void token(String valid, Consumer<String> verify) throws Exception {
        Fuzz.run(200, List.of(valid), text -> {
            try {
                verify.accept(text);
            } catch (ProblemException refused) {
                assertThat(refused.status()).isEqualTo(401);
                return false;
            }
            assertThat(text).isEqualTo(valid);
            return true;
        });
    }

    private static <T> void documents(List<String> samples, Function<byte[], T> parse, Consumer<T> check)
            throws Exception {
        Fuzz.run(300, samples, text -> {
            T value;
            try {
                value = parse.apply(text.getBytes(UTF_8));
            } catch (ProblemException refused) {
                assertThat(refused.status()).isBetween(400, 499);
                return false;
            }
            check.accept(value);
            return true;
        });
    }
}
