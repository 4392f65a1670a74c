package dev.heddle.pins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.heddle.api.Env;
import dev.heddle.api.Problem;
import dev.heddle.api.Waiting;
import dev.heddle.json.Json;
import dev.heddle.loader.HadoopLoader;
import dev.heddle.queuefile.QueueFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The names that no running process lists. Codes and variables are found where the sources use them. */
class NamesPinTest {
    private static String sources;

    @BeforeAll
    static void readSources() throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append(Files.readString(file));
            }
        }
        sources = all.toString();
    }

    @Test
    void problemCodesKeepTheirStatusesAndAreDocumented() throws IOException, ReflectiveOperationException {
        assertThat(find("(ProblemException|Problem\\.of)\\(\\s*\\d{3},\\s*\"\\w+\"", sources))
                .as("codes that are not constants of Problem")
                .extracting(MatchResult::group)
                .isEmpty();
        List<String> protocol = Files.readAllLines(Path.of("docs/protocol.md"));
        List<String> lines = new ArrayList<>();
        for (MatchResult use : find("\\b([345]\\d\\d)(?:,| ->)\\s*Problem\\.([A-Z_]+)\\b", sources)) {
            String code = constant(Problem.class, use.group(2));
            assertThat(protocol)
                    .as("a row of docs/protocol.md for %s %s", use.group(1), code)
                    .anyMatch(row -> row.contains(use.group(1)) && row.contains("`" + code + "`"));
            lines.add(code + " " + use.group(1));
        }

        Pin.check("problem-codes", lines);
    }

    @Test
    void reasonCodesStay() throws IOException {
        List<String> lines = new ArrayList<>();
        Waiting.CODES.forEach(code -> lines.add("waits " + code));
        find("Outcome\\.(?:failed\\(|unsuccessful\\([^,]+,)\\s*\"([A-Z_]+)\"", sources)
                .forEach(use -> lines.add("ended " + use.group(1)));
        for (MatchResult named : find("`([A-Z_]+)`", Files.readString(Path.of("docs/why.md")))) {
            String code = named.group(1);
            if (sources.contains('"' + code + '"') && lines.stream().noneMatch(line -> line.endsWith(" " + code))) {
                lines.add("other " + code);
            }
        }

        Pin.check("reason-codes", lines);
    }

    @Test
    void environmentVariablesStay() throws IOException, ReflectiveOperationException {
        List<String> lines = new ArrayList<>(List.of(HadoopLoader.CLASS_PATH));
        for (MatchResult use : find("Env\\.([A-Z_]+)\\b", sources)) {
            lines.add(constant(Env.class, use.group(1)));
        }
        find("\\$\\{?(HEDDLE_[A-Z_]+)", Files.readString(Path.of("heddle")))
                .forEach(use -> lines.add("launcher " + use.group(1)));

        Pin.check("variables", lines);
    }

    @Test
    void theKeysOfAQueueFileStay() throws IOException {
        Map<String, String> places = Map.of(
                "", "%s",
                "queues[].", "queues: [{name: a, %s}]",
                "children.", "children: {%s}",
                "userLimit.", "userLimit: {%s}",
                "preemption.", "preemption: {%s}",
                "placement[].", "placement: [{%s}]",
                "cluster.", "cluster: {%s}");
        Map<String, String> choices = Map.of(
                "policy", "policy: %s",
                "placement[].rule", "placement: [%s]",
                "cluster.nodeChoice", "cluster: {nodeChoice: %s}");
        List<String> lines = new ArrayList<>();
        places.forEach((path, file) ->
                offeredAfter("the fields are ", file.formatted("qqqqqqqq: 1")).forEach(key -> lines.add(path + key)));
        choices.forEach((path, file) ->
                offeredAfter("one of ", file.formatted("qqqqqqqq")).forEach(word -> lines.add(path + " = " + word)));

        Pin.check("queue-file", lines);
    }

    @Test
    void theValuesOfTheChartStay() throws IOException {
        JsonNode schema = Json.read(Files.readAllBytes(Path.of("helm/heddle/values.schema.json")), JsonNode.class);

        Pin.check("chart-values", values("", schema, schema).toList());
    }

    /** The parser says what it takes when it refuses something else. */
    private static List<String> offeredAfter(String words, String queueFile) {
        Throwable refusal = catchThrowable(() -> QueueFile.parse(queueFile.getBytes(UTF_8)));
        assertThat(refusal).hasMessageContaining(words);
        return List.of(refusal.getMessage().split(words, 2)[1].split(", "));
    }

    private static Stream<String> values(String prefix, JsonNode node, JsonNode schema) {
        JsonNode resolved =
                node.has("$ref") ? schema.at(node.get("$ref").asString().substring(1)) : node;
        return resolved.path("properties")
                .propertyStream()
                .flatMap(value -> Stream.concat(
                        Stream.of(prefix + value.getKey()),
                        values(prefix + value.getKey() + ".", value.getValue(), schema)));
    }

    private static String constant(Class<?> owner, String name) throws ReflectiveOperationException {
        return (String) owner.getField(name).get(null);
    }

    private static List<MatchResult> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }
}
