package dev.heddle.queuefile;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.Share;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueFileTest {
    private static QueueFile parse(String text) {
        return QueueFile.parse(text.getBytes(UTF_8));
    }

    private static void assertRefused(String text, String detail) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(detail);
    }

    @Test
    void theDefaultIsWhatItsTextSays() {
        assertThat(parse(QueueFile.DEFAULT.text())).isEqualTo(QueueFile.DEFAULT);
    }

    @Test
    void theExampleHasNoWarnings() throws IOException {
        QueueFile file = QueueFile.parse(Files.readAllBytes(Path.of("examples/queues.yaml")));

        assertThat(file.warnings()).isEmpty();
        assertThat(file.paths()).startsWith("root", "root.prod", "root.prod.etl", "root.prod.reports");
    }

    @Test
    void eachResourceMayHaveItsOwnKindOfShare() {
        QueueFile file = parse("queues: {name: a, min: {memory: 2Gi, vcores: 12.5%, gpu: 3w, '*': 10% of cluster}}");

        assertThat(file.config().root().children().get(0).settings().min())
                .isEqualTo(new Share(
                        Map.of(
                                "memoryMb", new Share.Amount(2048),
                                "vcores", new Share.Fraction(0.125),
                                "gpu", new Share.Weight(3)),
                        new Share.OfCluster(0.1)));
    }

    @Test
    void jsonSaysTheSameAsYaml() {
        QueueFile json = parse("{\"queues\": [{\"name\": \"default\", \"weight\": 2, \"max\": null}]}");

        assertThat(json.format()).isEqualTo(Format.JSON);
        assertThat(json.config())
                .isEqualTo(parse("queues: [{name: default, weight: 2}]").config());
    }

    @Test
    void theTextOfAWindowsFileParsesToTheSameFile() {
        QueueFile file = QueueFile.parse("queues:\r\n  - name: größe\r\n".getBytes(UTF_16));

        assertThat(file.paths()).contains("root.größe");
        assertThat(parse(file.text())).isEqualTo(file);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "ISO-8859-1", "windows-1252", "UTF-16", "UTF-16LE"})
    void theTextOfXmlInAnyEncodingParsesToTheSameFile(String encoding) throws IOException {
        String xml =
                "<?xml version='1.0' encoding='" + encoding + "'?><allocations><queue name='größe'/></allocations>";

        QueueFile file = QueueFile.parse(xml.getBytes(encoding));

        assertThat(file.text()).isEqualTo(xml);
        assertThat(file.paths()).contains("root.größe");
        assertThat(parse(xml)).isEqualTo(file);
    }

    @Test
    void whatYarnRunsWithIsOnlyAWarningInItsFiles() {
        String queue = "<queue name='%s'><minResources>70%%</minResources></queue>";

        QueueFile file = parse("<allocations>" + queue.formatted("a") + queue.formatted("b") + "</allocations>");

        assertThat(file.warnings()).anyMatch(warning -> warning.contains("adds up to 140%"));
    }

    @Test
    void yamlLeavesOutDefaults() {
        assertThat(parse("policy: drf\nqueues: [{name: a, min: 60%, weight: 1, max: {memoryMb: 2048}}, default]")
                        .toYaml())
                .isEqualTo("""
                        queues:
                          - name: a
                            min: 60%
                            max: {memory: 2Gi}
                          - {name: default}
                        """);
    }

    @Test
    void aMistakeThatOnlyTheWholeFileShowsHasALineToo() {
        assertRefused(
                "queues:\n  - name: p\n    min: 50%\n    queues:\n      - {name: a, min: 60%}\n      - name: b\n        min: 50%\n      - c\n",
                "line 7: root.p: min of the queues below it adds up to 110%");
        assertRefused("queues:\n  - a\n  - {name: b, min: 60%, max: 50%}\n", "line 3: root.b: min is 60%");
        assertRefused(
                "queues: [a]\nplacement:\n  - user\n  - {rule: reject, create: true}\n",
                "line 4: placement[1] (reject)");
    }

    @Test
    void aRefusalNamesTheLineAndTheKey() {
        assertRefused(
                "queues:\n  - name: a\n    wieght: 2\n",
                "line 3: queues[0]: unknown field \"wieght\"; did you mean \"weight\"?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queues: [{nmae: a}]                                  | did you mean "name"?
            queues: [{min: 5%}]                                  | the queue has no name
            queues: [a.b]                                        | without dots
            queues: [a, a]                                       | queues[1]: a second queue is named a
            queues: [{name: root, queues: [a]}]                  | only the top queue is named root
            {min: 5%, queues: [a]}                               | the top level is the whole cluster
            queues: [{name: a, min: 60}]                         | min is "60"; it must be a percentage like 60%
            queues: [{name: a, min: 160%}]                       | it must be 100% or less
            queues: [{name: a, max: 2w}]                         | max is a weight
            queues: [{name: a, max: {cpu: 2}}]                   | did you mean "vcores"?
            queues: [{name: a, weight: -1}]                      | weight is -1.0; it must be 0 or more
            queues: [{name: a, maxApps: 1.5}]                    | it must be a whole number
            queues: [{name: a, policy: capacity}]                | it must be one of fifo, fair, drf
            queues: [{name: a, submit: "al, bo"}]                | write several as
            queues: [{name: a, submit: }]                        | submit is empty
            queues: [{name: a, preemption: {belowMinFor: 30}}]   | write it with a unit
            queues: [{name: a, min: 60%}, {name: b, min: 50%}]   | adds up to 110% (a 60%, b 50%)
            queues: [{name: a, min: 60%}, {name: b, min: {gpu: 50%}}] | min.gpu of the queues below it adds up to 110%
            queues: [{name: a, min: 60%, max: 50%}]              | min is 60% of the cluster, above its max, 50%
            queues: [{name: a, min: {memory: 2Gi}, max: {memory: 1Gi}}] | root.a: min.memory is 2Gi, above its max, 1Gi
            queues: [{name: a, max: {gpu: 1}, queues: {name: b, min: {gpu: 2}}}] | above the max that it inherits
            policy: fifo                                         | there is no leaf queue
            {queues: [a], placement: []}                         | no rule yields a queue
            {queues: [a], placement: [queue]}                    | the rule names no queue
            {queues: [a], placement: {rule: user, queue: a}}     | the rule user takes no queue
            {queues: [a], placement: {rule: user, parent: a..b}} | a path like eng.ci
            {queues: [a], placement: {rule: user, users: []}}    | applies to nobody
            {queues: [a], placement: {rule: queue, queue: "%usr"}}      | the variables are %user
            {queues: [a], placement: [user, {rule: reject, create: true}]} | yields no queue
            """)
    void whatCannotWorkIsRefused(String text, String detail) {
        assertRefused(text, detail);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {queues: [default], userLimit: {minPercent: 25}}             | userLimit has no effect on a parent
            {queues: [default], maxMasterShare: 10%}                     | or under cluster
            {queues: [default], weight: 2}                               | the root has no siblings
            {queues: {name: default, submit: al}, submit: "*"}           | the submit list has no effect
            queues: {name: default, userLimit: {factor: 2}}              | userLimit.factor has no effect
            queues: {name: default, preemption: {belowMinFor: 1s}}       | belowMinFor has no effect
            queues: [default, {name: a, queues: {name: b, min: 5%}}]     | root.a.b: min has no effect
            queues: [default, {name: a, children: {max: 5%}}]            | children has no effect
            queues: {name: a, min: {gpu: 1}, queues: {name: default, min: {gpu: 2}}} | guaranteed 2, but it only 1
            queues: [a]                                                  | there is no queue root.default
            {queues: [a], placement: specified}                          | names no queue is refused
            {queues: [default], placement: [default, user]}              | placement[1] (user) is never reached
            {queues: [batch], placement: {rule: queue, queue: bacth}}    | did you mean root.batch?
            {queues: [a], placement: {rule: user, parent: a, create: true}} | its parent root.a is a leaf
            """)
    void whatHasNoEffectGetsOneWarning(String text, String warning) {
        assertThat(parse(text).warnings()).singleElement().asString().contains(warning);
    }

    @Test
    void aRuleAfterTheDefaultIsReachedByWhoeverNamesAMissingQueue() {
        QueueFile file = parse("{queues: [default], placement: [specified, default, reject]}");

        assertThat(file.warnings()).isEmpty();
    }

    @Test
    void aQueueMayPreemptForItsParentsGuarantee() {
        QueueFile file = parse("queues: {name: a, min: 60%, queues: {name: default, preemption: {belowMinFor: 1s}}}");

        assertThat(file.warnings()).isEmpty();
    }

    @Test
    void aMinIsComparedWithAMaxOnlyOnceBothAreWorkedOut() {
        assertThat(parse("queues: {name: a, min: 10%, queues: {name: default, min: 80%, max: 50%}}")
                        .warnings())
                .isEmpty();
    }

    @Test
    void theTreeIsBoundedInSizeAndDepth() {
        String many = IntStream.range(0, QueueConfig.MAX_QUEUES)
                .mapToObj(index -> "q" + index)
                .collect(Collectors.joining(", ", "queues: [", "]"));
        IntFunction<String> deep =
                levels -> "queues: " + "{name: a, queues: ".repeat(levels - 1) + "default" + "}".repeat(levels - 1);

        assertRefused(many, "the limit is 10000");
        assertThat(parse(deep.apply(16)).paths()).hasSize(17);
        assertRefused(deep.apply(17), "more than 16 levels");
    }
}
