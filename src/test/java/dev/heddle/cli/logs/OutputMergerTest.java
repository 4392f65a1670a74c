package dev.heddle.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Screen;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OutputMergerTest {
    private final Screen screen = new Screen();

    @Property(tries = 200)
    void howeverLogsAreCutAndMixedEachTasksLinesComeWholeAndInOrder(@ForAll long seed) {
        Random random = new Random(seed);
        Screen mixed = new Screen();
        OutputMerger merger = new OutputMerger(mixed.terminal, true, true);
        List<String> lines = IntStream.range(0, 20)
                .mapToObj(i -> "é".repeat(random.nextInt(6)))
                .toList();
        byte[] log = (String.join("\n", lines) + "\n").getBytes(UTF_8);
        List<OutputMerger.Sink> sinks = IntStream.range(0, 3)
                .mapToObj(task -> merger.open("" + task, "stdout"))
                .toList();

        int[] offsets = new int[sinks.size()];
        while (Arrays.stream(offsets).anyMatch(offset -> offset < log.length)) {
            int task = random.nextInt(sinks.size());
            int end = Math.min(log.length, offsets[task] + random.nextInt(15));
            sinks.get(task).accept(Arrays.copyOfRange(log, offsets[task], end));
            offsets[task] = end;
        }

        assertThat(mixed.out().lines()).hasSize(60);
        for (String prefix : List.of("0: ", "1: ", "2: ")) {
            assertThat(mixed.out()
                            .lines()
                            .filter(line -> line.startsWith(prefix))
                            .map(line -> line.substring(3)))
                    .isEqualTo(lines);
        }
    }

    @Test
    void aProgressBarOnStderrShowsAsItIsDrawnAndDataOnStdoutStaysInLines() {
        OutputMerger merger = new OutputMerger(screen.terminal, true, true);
        OutputMerger.Sink bar = merger.open("0", "stderr");

        bar.accept("10%\r20%\r".getBytes(UTF_8));
        assertThat(screen.err()).isEqualTo("0: 10%\r0: 20%\r");
        merger.open("1", "stderr").accept("line\r\n".getBytes(UTF_8));
        bar.accept("done\n".getBytes(UTF_8));
        merger.open("0", "stdout").accept("a\rb".getBytes(UTF_8));

        assertThat(screen.err()).endsWith("20%\r\n1: line\r\n0: done\n");
        assertThat(screen.out()).isEmpty();
    }

    @Test
    void aLoneTasksBytesPassAtOnceAndUnchanged() {
        byte[] binary = {0, (byte) 0xff, '\r', '\n', 0x1b};

        new OutputMerger(screen.terminal, false, false).open("0", "stdout").accept(binary);

        assertThat(screen.out.toByteArray()).isEqualTo(binary);
    }

    @Test
    void aLastLineWithoutALineFeedGetsOneOnlyIfAnotherTaskWritesAfterIt() {
        OutputMerger merger = new OutputMerger(screen.terminal, true, false);

        for (String text : List.of("first", "second")) {
            OutputMerger.Sink sink = merger.open(text, "stdout");
            sink.accept(text.getBytes(UTF_8));
            sink.flush();
        }

        assertThat(screen.out()).isEqualTo("first\nsecond");
    }

    @Test
    void aNoteNeverContinuesATasksLine() {
        new OutputMerger(screen.terminal, false, false).open("0", "stderr").accept("50%".getBytes(UTF_8));

        screen.terminal.note("done");

        assertThat(screen.err()).isEqualTo("50%\nheddle: done\n");
        assertThat(screen.out()).isEmpty();
    }

    @Test
    void anEndlessLineIsNotHeldForEver() {
        OutputMerger.Sink sink = new OutputMerger(screen.terminal, true, false).open("0", "stdout");

        sink.accept(new byte[OutputMerger.MAX_HELD_BYTES]);
        assertThat(screen.out.size()).isZero();
        sink.accept(new byte[1]);

        assertThat(screen.out.size()).isEqualTo(OutputMerger.MAX_HELD_BYTES + 1);
    }
}
