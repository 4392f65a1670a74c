package dev.heddle.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.FileSpec;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
    private static final String WORD_COUNT = """
            name: wörter
            onFailure: Abort
            tasks:
              - &count
                name: count
                count: 100
                command: |
                  wc -w "data/part-$HEDDLE_TASK_INDEX"
                  echo done
                resources: {memory: 1.5 GiB, vcores: 0.5, gpu: 1}
                files: [run.sh, {source: parts.tar.gz, name: data, type: ARCHIVE}]
                timeout: 1h30m
              - <<: *count
                name: report
                after: count
                command: [python3, report.py]
            """;

    @Test
    void readsAJobWithItsShorthands() {
        AppSpec spec = read(WORD_COUNT);

        TaskSpec count = spec.tasks().get(0);
        assertThat(spec.onFailure()).isEqualTo(AppSpec.OnFailure.ABORT);
        assertThat(count.count()).isEqualTo(100);
        assertThat(count.size()).isEqualTo(Resources.of(1536, 0.5).with("gpu", 1));
        assertThat(count.timeout()).isEqualTo(Duration.ofMinutes(90));
        assertThat(count.files())
                .containsExactly(FileSpec.of("run.sh"), FileSpec.of("parts.tar.gz", "data", FileSpec.Type.ARCHIVE));
        assertThat(spec.tasks().get(1).after()).containsExactly("count");
    }

    @Test
    void aMergeFillsInOnlyWhatIsNotGiven() {
        TaskSpec report = read(WORD_COUNT).tasks().get(1);

        assertThat(report.command()).isEqualTo(Command.exec("python3", "report.py"));
        assertThat(report.count()).isEqualTo(100);
    }

    @Test
    void ofSeveralMergesTheFirstWins() {
        AppSpec spec = read("""
                tasks:
                  - {name: a, command: &run x, env: &a {A: 1, B: 1}}
                  - {name: b, command: *run, env: &b {B: 2, C: 2}}
                  - {name: c, command: *run, env: {A: 3, <<: [*a, *b]}}
                """);

        assertThat(spec.tasks().get(2).env()).isEqualTo(Map.of("A", "3", "B", "1", "C", "2"));
        assertThat(spec.tasks().get(2).command()).isEqualTo(Command.shell("x"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void byteOrderMarksAndWindowsLineEndsChangeNothing(String charset) {
        AppSpec expected = read(WORD_COUNT);

        for (String text : new String[] {WORD_COUNT, Json.pretty(expected)}) {
            byte[] saved = ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(Charset.forName(charset));
            assertThat(Documents.read(saved, AppSpec.class)).isEqualTo(expected);
        }
    }

    @Test
    void markersAroundOneDocumentAreFine() {
        assertThat(read("---\n" + WORD_COUNT + "---\n")).isEqualTo(read(WORD_COUNT));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.10", "007", "yes", "1e3", "0x1F", "true", "2030-01-31", "12:30", ".inf"})
    void yamlScalarsKeepTheirText(String text) {
        AppSpec spec = read(
                "tasks:\n- {name: a, command: [run, %s], env: {V: %s}}\n- command: %s".formatted(text, text, text));

        assertThat(spec.tasks().get(0).env()).containsExactly(entry("V", text));
        assertThat(spec.tasks().get(0).command()).isEqualTo(Command.exec("run", text));
        assertThat(spec.tasks().get(1).command()).isEqualTo(Command.shell(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\u0085b", "a\n\u0085", "a\u2028b\n", "a\r\n", " a\n\n", "null", "1.10"})
    void aPrintedSpecReadsBackTheSame(String text) {
        AppSpec spec = read("{\"tasks\": [{\"command\": \"x\", \"env\": {\"V\": %s}}]}".formatted(Json.text(text)));

        assertThat(read(YamlText.of(spec))).isEqualTo(spec);
    }

    @Test
    void aListInAListOfTextsIsRefusedWhereItIs() {
        byte[] json = "{\"tasks\": [{\"command\": [\"a\", [\"b\"]], \"count\": 3}]}".getBytes(ISO_8859_1);

        assertThat(refusal("tasks:\n- command: x\n  params: {LAYERS: [[64, 64], [128]]}"))
                .startsWith("line 3: tasks[0].params.LAYERS[0] is a list; it must be text");
        assertThatThrownBy(() -> Json.read(json, AppSpec.class)).hasMessageContaining("tasks[0].command[1] is a list");
    }

    @Test
    void jsonScalarsKeepTheirText() {
        AppSpec spec = read(
                "{\n\t\"tasks\": [{\"command\": true, \"env\": {\"A\": 1.10, \"B\": false, \"C\": 1e3, \"D\": \"\"}}]}");

        assertThat(spec.tasks().get(0).command()).isEqualTo(Command.shell("true"));
        assertThat(spec.tasks().get(0).env())
                .containsExactly(entry("A", "1.10"), entry("B", "false"), entry("C", "1e3"), entry("D", ""));
    }

    @ParameterizedTest
    @CsvFileSource(resources = "bad-specs.txt", delimiterString = "=>", quoteCharacter = '`')
    void aBadSpecIsRefusedWithItsFieldValueAndMend(String spec, String detail) {
        assertThat(refusal(spec.replace("⏎", "\n").replace("⇥", "\t"))).isEqualTo(detail);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secrets: hunter2",
                "secrets: [A=hunter2]",
                "secrets: {A=hunter2}",
                "secrets: {A:hunter2}",
                "secrets: {A=hunter2: x}",
                "secrets: {A: [hunter2]}",
                "secrets: {A: *hunter2 }",
                "secrets: {A: !hunter2 x}",
                "secrets: {A: \"hunter2\\q\"}",
                "secrets: {A: \"hunter2\\0\"}",
                "secret: {A: hunter2}",
                "credentials: hunter2!",
                "credentials: [hunter2]"
            })
    void aRefusalNeverShowsASecret(String field) {
        assertThat(refusal("tasks:\n- command: x\n  " + field)).doesNotContain("hunter2");
    }

    @Test
    void anotherEncodingIsNamedWithItsLine() {
        assertThat(refusal("unmanaged: true\nname: wörter".getBytes(ISO_8859_1)))
                .isEqualTo("line 2: this is not valid UTF-8; save the file as UTF-8");
    }

    @Test
    void aliasesCannotBlowADocumentUp() {
        StringBuilder laughs = new StringBuilder("a0: &a0 [x, x]\n");
        for (int i = 1; i < 40; i++) {
            laughs.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }

        assertThat(refusal(laughs.toString())).contains("more than 500000 values");
        assertThat(refusal("a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a, ".repeat(8) + "]"))
                .contains("over 8 MiB");
    }

    @Test
    void sizeAndDepthAreBounded() {
        assertThat(refusal(new byte[Documents.MAX_BYTES + 1])).endsWith("the limit is 8 MiB");
        assertThat(refusal("tags: " + "[".repeat(10_000))).endsWith("nested more than 64 deep");
        assertThat(refusal("{\"tags\": " + "[".repeat(10_000))).endsWith("nested more than 64 deep");
    }

    @Property(tries = 2000)
    void aDamagedSpecIsReadOrRefusedInPlainWords(
            @ForAll boolean json, @ForAll @IntRange(max = 10_000) int place, @ForAll @IntRange(max = 127) int damage) {
        byte[] body = json ? Json.write(read(WORD_COUNT)) : WORD_COUNT.getBytes(UTF_8);
        body[place % body.length] = (byte) damage;

        try {
            assertThat(Documents.read(body, AppSpec.class)).isNotNull();
        } catch (ProblemException e) {
            assertThat(e.getMessage()).doesNotContain("java.", "dev.heddle", "Exception", "cannot be read");
        }
    }

    private static AppSpec read(String text) {
        return Documents.read(text.getBytes(UTF_8), AppSpec.class);
    }

    private static String refusal(String text) {
        return refusal(text.getBytes(UTF_8));
    }

    private static String refusal(byte[] body) {
        ProblemException refusal =
                catchThrowableOfType(ProblemException.class, () -> Documents.read(body, AppSpec.class));
        assertThat(refusal).isNotNull();
        assertThat(refusal.status()).isEqualTo(400);
        assertThat(refusal.code()).isEqualTo("invalid");
        return refusal.getMessage();
    }
}
