package dev.heddle.cli.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.Durations;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.queue.QueuesCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.sim.Replay;
import dev.heddle.sim.ReplayResult;
import dev.heddle.sim.SimulatedCluster;
import dev.heddle.sim.Stage;
import dev.heddle.sim.WorkloadJob;
import dev.heddle.sim.report.HtmlReport;
import dev.heddle.sim.report.SimulationReport;
import dev.heddle.sim.trace.Trace;
import dev.heddle.sim.trace.TraceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
        description = {
            "Replay a trace or the cluster's history through the scheduler, on a virtual clock. Experimental.",
            "Give an option of the cluster twice to compare two clusters. A trace needs no server."
        })
public final class SimulateCommand extends ClientCommand {
    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "SWIM, Rumen's JSON or the Standard Workload Format, plain or gzip; - is stdin.")
    @Nullable
    String traceFile;

    @Option(
            names = "--from-history",
            paramLabel = "TIME",
            description = "In place of a trace: what was submitted to the cluster in this time, like 7d.")
    @Nullable
    Duration history;

    @Mixin
    ScenarioOptions options = new ScenarioOptions();

    @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same report. Default: 1.")
    long seed = 1;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as one page with charts.")
    @Nullable
    String html;

    @Option(names = "--json", description = "Print JSON, with every job's start and end.")
    boolean json;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if ((traceFile == null) == (history == null)) {
            throw new IllegalArgumentException("give either --trace FILE or --from-history TIME");
        }
        Path page = html == null ? null : writable(html);
        LiveCluster live = new LiveCluster(client, terminal);
        List<ScenarioOptions.Scenario> scenarios = options.scenarios(live, history != null, terminal);
        Trace trace = history == null ? read(String.valueOf(traceFile)) : live.history(history);
        QueuesCommand.warn(terminal, trace.warnings());
        SimulationReport simulation = simulate(trace, scenarios, terminal);
        if (page != null) {
            write(page, HtmlReport.of(simulation));
        }
        terminal.print(json ? Json.pretty(simulation).stripTrailing() : SimulationText.of(simulation));
        return ExitCodes.OK;
    }

    private SimulationReport simulate(Trace trace, List<ScenarioOptions.Scenario> scenarios, Terminal terminal) {
        List<SimulationReport.Run> runs = new ArrayList<>();
        for (ScenarioOptions.Scenario scenario : scenarios) {
            String name = runs.isEmpty() ? "A" : "B";
            ReplayTicker ticker = new ReplayTicker(terminal, scenarios.size() > 1 ? "replaying " + name : "replaying");
            ReplayResult outcome = Replay.run(
                    trace.jobs(),
                    scenario.fleet(),
                    scenario.queues(),
                    seed,
                    over -> ticker.at(over, trace.jobs().size()));
            terminal.endProgress();
            SimulatedCluster fleet = scenario.fleet();
            runs.add(new SimulationReport.Run(
                    name, fleet.nodes().size(), fleet.capacity(), scenario.queuesName(), outcome));
        }
        List<WorkloadJob> jobs = trace.jobs();
        long tasks = jobs.stream()
                .flatMap(job -> job.stages().stream())
                .mapToLong(Stage::tasks)
                .sum();
        String source =
                history == null ? InputFile.label(String.valueOf(traceFile)) : "the last " + Durations.format(history);
        return new SimulationReport(source, trace.format(), jobs.size(), tasks, seed, trace.warnings(), runs);
    }

    private static Trace read(String name) {
        try (InputStream in = InputFile.open(name)) {
            return TraceFile.read(in);
        } catch (IOException e) {
            throw InputFile.unreadable(name, e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(InputFile.label(name) + ": " + e.getMessage(), e);
        }
    }

    /** Checks the path before the replay, so that a typo does not waste a long run. */
    private static Path writable(String name) {
        Path page = NativeText.file(name).toAbsolutePath();
        Path folder = page.getParent();
        if (folder == null || Files.isDirectory(page)) {
            throw new IllegalArgumentException("cannot write " + name + ": it is a folder");
        }
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException("cannot write " + name + ": there is no such folder");
        }
        if (!Files.isWritable(Files.exists(page) ? page : folder)) {
            throw new IllegalArgumentException("cannot write " + name + ": permission denied");
        }
        return page;
    }

    private static void write(Path page, String text) {
        try {
            Files.write(page, text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new CommandException("cannot write the report: " + SafeFiles.describe(e));
        }
    }
}
