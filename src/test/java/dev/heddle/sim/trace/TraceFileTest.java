package dev.heddle.sim.trace;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.heddle.api.Resources;
import dev.heddle.sim.Stage;
import dev.heddle.sim.WorkloadJob;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceFileTest {
    private static final Resources ONE = Resources.of(1024, 1);

    private static final String SWIM = """
            sort\t100\t100\t268435456\t1073741824\t1073741824
            probe\t130\t30\t0\t0\t0
            scan\t190\t60\t13421772800\t0\t0
            """;

    private static final String SWF = """
            ; MaxProcs: 64
              1  50 9 600  4 -1 1000 4 900 2097152 1  7 1 1  2 -1 -1 -1
              2  80 0  30 -1 -1   -1 1  20      -1 0 -1 1 1 -1 -1 -1 -1
              2  80 0  10  1 -1   -1 1  20      -1 2 -1 1 1 -1 -1 -1 -1
              3  90 0  -1 -1 -1   -1 8  60      -1 5  7 1 1  2 -1 -1 -1
            """;

    private static final String RUMEN = """
            {"jobID": "late", "submitTime": 9000, "jobMapMB": 300,
             "mapTasks": [{"startTime": 9500, "finishTime": 9900}]}
            {"jobID": "early", "user": "ada", "queue": "etl", "priority": "High", "submitTime": 1000, "jobMapMB": 200,
             "jobProperties": {"mapreduce.map.memory.mb": "2048", "mapreduce.map.cpu.vcores": "2"},
             "mapTasks": [{"startTime": 1100, "finishTime": 5000, "attempts": [
                {"result": "SUCCESS", "startTime": 2000, "finishTime": 5000},
                {"result": "KILLED", "startTime": 4000, "finishTime": 5100}]}],
             "reduceTasks": [{"startTime": 3000, "finishTime": 7000}]}
            {"jobID": "killed", "submitTime": 9100, "mapTasks": [{"startTime": -1, "finishTime": -1}]}
            """;

    @Test
    void swimGetsItsTasksFromItsBytesAndItsUserFromItsSize() throws IOException {
        List<Stage> sort = List.of(Stage.of(ONE, false, 2, 21_000), Stage.of(ONE, false, 2, 133_000));

        assertThat(read(SWIM).jobs())
                .containsExactly(
                        new WorkloadJob("sort", 0, "small", null, 0, sort),
                        new WorkloadJob("probe", 30_000, "small", null, 0, List.of(Stage.of(ONE, false, 1, 5_000))),
                        new WorkloadJob("scan", 90_000, "medium", null, 0, List.of(Stage.of(ONE, false, 100, 21_000))));
    }

    @Test
    void betweenTabsANameMayHoldSpaces() throws IOException {
        assertThat(read(SWIM.replace("sort", "sort 2 a day")).jobs())
                .extracting(WorkloadJob::id)
                .containsExactly("sort 2 a day", "probe", "scan");
    }

    @Test
    void swfJobsAreGangsWhoseRequestedTimeNeverCutsThemShort() throws IOException {
        Stage gang = Stage.of(Resources.of(2048, 1), true, 4, 600_000).withTimeout(Duration.ofMinutes(15));
        Stage overran = Stage.of(ONE, false, 1, 30_000).withTimeout(Duration.ofSeconds(30));

        Trace trace = read(SWF);

        assertThat(trace.jobs())
                .containsExactly(
                        new WorkloadJob("1", 0, "user7", "queue2", 0, List.of(gang)),
                        new WorkloadJob("2", 30_000, "unknown", null, 0, List.of(overran)));
        assertThat(trace.warnings()).containsExactly("left out 1 job without a run time or processors (line 5)");
    }

    @Test
    void rumenTimesTheAttemptThatSucceededAndAReduceFromTheLastMap() throws IOException {
        List<Stage> early = List.of(Stage.of(Resources.of(2048, 2), false, 1, 3000), Stage.of(ONE, false, 1, 2000));
        List<Stage> late = List.of(Stage.of(Resources.of(300, 1), false, 1, 400));

        Trace trace = read(RUMEN);

        assertThat(trace.jobs())
                .containsExactly(
                        new WorkloadJob("early", 0, "ada", "etl", 1, early),
                        new WorkloadJob("late", 8000, "unknown", null, 0, late));
        assertThat(trace.warnings()).containsExactly("left out 1 job without a task that ran (line 9)");
    }

    @Test
    void rumenJobsMayBeInAnArray() throws IOException {
        assertThat(read("[" + RUMEN.replace("}\n{", "},\n{") + "]")).isEqualTo(read(RUMEN));
    }

    @ParameterizedTest
    @ValueSource(strings = {SWIM, SWF, RUMEN})
    void howAFileWasSavedMakesNoDifference(String text) throws IOException {
        String windows = "\uFEFF\r\n" + text.replace("\n", " \r\n\r\n");

        for (byte[] file : List.of(windows.getBytes(UTF_8), windows.getBytes(UTF_16LE), gzip(text), gzip(windows))) {
            assertThat(read(file).jobs()).isEqualTo(read(text).jobs());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {SWIM, SWF, RUMEN})
    void gzipThatIsCutShortIsRefused(String text) throws IOException {
        byte[] whole = gzip(text);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(Arrays.copyOf(whole, whole.length - 12)))
                .withMessage("the gzip data is damaged or cut short");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a 1 1 1 1 1~~b 2 1 x 1 1                    | line 3: field 4 (input bytes) is "x"; it must be a number
            a 1 1 1 1 1~b 2 1 1 1                       | line 2: it has 5 fields, and a line of SWIM has 6
            a 1 1 1 -5 1                                | line 1: field 5 (shuffle bytes) is "-5"; it must be zero or more
            a 1 1 1 000 1 1                             | line 1: field 7 (path) is "1"
            a 1700000000000 1 1 1 1                     | line 1: field 2 (submit time) is "1700000000000"; it must be in seconds
            a 1 1 1 1 1~Total 1 1 1 1 1                 | line 2: this is a spreadsheet's row of totals
            a,1,1,1,1,1                                 | line 1: it has 1 field between tabs or spaces; a trace is SWIM
            1 0 0 5 1 0 0 1 9 0 1 1 1 1 1 1 1 1~2 0     | line 2: it has 2 fields, and a line of the Standard
            ;~1 0 0 NaN 1 0 0 1 9 0 1 1 1 1 1 1 1 1     | line 2: field 4 (run time) is "NaN"
            1 0 0 5 1.5 0 0 1 9 0 1 1 1 1 1 1 1 1       | line 1: field 5 (allocated processors) is "1.5"; it must be a whole
            1 0 0 -1 1 0 0 1 9 0 1 1 1 1 1 1 1 1        | there is no job to replay; left out 1 job
            ~{"name": "topology"}                       | line 2: this has no jobID
            {"jobID": "a"}~{"jobID": "b",~oops}         | line 3: this is not valid JSON
            {"jobID": "a",~"mapTasks": [                | line 2: the file ends in the middle of a job
            ~{"jobID": "a",~"submitTime": "noon"}       | line 2: in a, which starts here, submitTime is "noon"
            {"jobID": "a", "mapTasks": 3}               | line 1: in a, which starts here, mapTasks must be a list
            ~                                           | there is no job to replay
            """)
    void aBadLineIsNamedByItsNumber(String lines, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(lines.replace('~', '\n')))
                .withMessageStartingWith(message);
    }

    private static Trace read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    private static Trace read(byte[] file) throws IOException {
        return TraceFile.read(new ByteArrayInputStream(file));
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
