package dev.heddle.cli;

import dev.heddle.agent.AgentStartException;
import dev.heddle.api.Durations;
import dev.heddle.api.Env;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.admin.AuditCommand;
import dev.heddle.cli.admin.BackupCommand;
import dev.heddle.cli.admin.KeysCommand;
import dev.heddle.cli.admin.MigrateCommand;
import dev.heddle.cli.admin.RestoreCommand;
import dev.heddle.cli.admin.SalvageCommand;
import dev.heddle.cli.admin.TokenCommand;
import dev.heddle.cli.admin.UsageCommand;
import dev.heddle.cli.admin.WhoamiCommand;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.command.Subcommand;
import dev.heddle.cli.command.UserFolders;
import dev.heddle.cli.files.FetchCommand;
import dev.heddle.cli.hadoop.HadoopConfCommand;
import dev.heddle.cli.hadoop.YarnCheckCommand;
import dev.heddle.cli.job.ChangeCommand;
import dev.heddle.cli.job.HoldCommand;
import dev.heddle.cli.job.KillCommand;
import dev.heddle.cli.job.ReleaseCommand;
import dev.heddle.cli.job.RerunCommand;
import dev.heddle.cli.job.RunCommand;
import dev.heddle.cli.job.SpecCommand;
import dev.heddle.cli.job.SubmitCommand;
import dev.heddle.cli.logs.LogPump;
import dev.heddle.cli.logs.LogsCommand;
import dev.heddle.cli.node.HostsCommand;
import dev.heddle.cli.node.NodesCommand;
import dev.heddle.cli.queue.QueuesCommand;
import dev.heddle.cli.schedule.SchedulesCommand;
import dev.heddle.cli.serve.AgentCommand;
import dev.heddle.cli.serve.DevCommand;
import dev.heddle.cli.serve.ServerCommand;
import dev.heddle.cli.simulate.SimulateCommand;
import dev.heddle.cli.stream.ExecCommand;
import dev.heddle.cli.stream.ForwardCommand;
import dev.heddle.cli.stream.StreamLostException;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.cli.terminal.OutputChannel;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppsCommand;
import dev.heddle.cli.watch.StatusCommand;
import dev.heddle.cli.watch.WaitCommand;
import dev.heddle.cli.watch.WhyCommand;
import dev.heddle.client.UnreachableException;
import dev.heddle.server.StartupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The entry point: finds the subcommand, runs it, and turns whatever goes wrong into one line and an exit code. */
@CommandLine.Command(
        name = "heddle",
        description = "Heddle shares a cluster's machines among jobs and applications.",
        synopsisSubcommandLabel = "COMMAND",
        footer = "%nStart with `heddle dev --demo`. `heddle COMMAND --help` shows a command's options.")
public final class Main {
    /** In the order of the help. A class {@code OneTwoCommand} is the command {@code one-two}. */
    private static final List<Class<? extends Subcommand>> COMMANDS = List.of(
            DevCommand.class,
            ServerCommand.class,
            AgentCommand.class,
            RunCommand.class,
            SubmitCommand.class,
            AppsCommand.class,
            StatusCommand.class,
            WaitCommand.class,
            WhyCommand.class,
            LogsCommand.class,
            ExecCommand.class,
            ForwardCommand.class,
            FetchCommand.class,
            KillCommand.class,
            RerunCommand.class,
            SpecCommand.class,
            ChangeCommand.class,
            HoldCommand.class,
            ReleaseCommand.class,
            SchedulesCommand.class,
            NodesCommand.class,
            HostsCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            SalvageCommand.class,
            MigrateCommand.class,
            KeysCommand.class,
            TokenCommand.class,
            WhoamiCommand.class,
            QueuesCommand.class,
            SimulateCommand.class,
            YarnCheckCommand.class,
            HadoopConfCommand.class,
            AuditCommand.class,
            UsageCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        // The JDK keeps only five idle connections to a host, and a server that reads logs from an agent uses more.
        System.setProperty("http.maxConnections", Integer.toString(LogPump.READERS + 1));
        // No option has one of these types but Duration, which has a converter of its own. Looking them up takes time.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        System.exit(run(Terminal.system(), System.getenv(), NativeText.arguments(args)));
    }

    /** Without a user's defaults. */
    public static int run(Terminal terminal, String... args) {
        return run(terminal, Map.of("XDG_CONFIG_HOME", "/dev/null"), args);
    }

    /** The environment says where the user's defaults are, and which of them are overridden. */
    static int run(Terminal terminal, Map<String, String> environment, String... args) {
        try {
            return dispatch(terminal, environment, args);
        } catch (OutputChannel.ClosedException e) {
            return ExitCodes.OUTPUT_CLOSED;
        } catch (ParameterException e) {
            terminal.note(explain(e));
            return ExitCodes.BAD_INPUT;
        } catch (RuntimeException e) {
            return report(terminal, e);
        } finally {
            terminal.endProgress();
        }
    }

    private static int dispatch(Terminal terminal, Map<String, String> environment, String... args) {
        boolean helpFor = args.length == 2 && args[0].equals("help");
        String[] words = args.length == 0 || (args.length == 1 && args[0].equals("help"))
                ? new String[] {"--help"}
                : helpFor ? new String[] {args[1], "--help"} : args;
        CommandLine.ParseResult parsed = parser(words[0]).parseArgs(words);
        if (parsed.isVersionHelpRequested()) {
            terminal.print("heddle "
                    + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)"));
            return ExitCodes.OK;
        }
        CommandLine chosen = chosenBy(parsed);
        if (!chosen.isUsageHelpRequested() && chosen.getCommand() instanceof ClientCommand) {
            String file = UserFolders.config(environment).concat("/config.yaml");
            if (Files.exists(NativeText.file(file))) {
                String[] all = UserDefaults.complete(words, parsed, file, environment, Main::command);
                chosen = chosenBy(parser(words[0]).parseArgs(all));
            }
        }
        if (!chosen.isUsageHelpRequested() && chosen.getCommand() instanceof Subcommand command) {
            return command.run(terminal);
        }
        terminal.print(chosen.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
        return ExitCodes.OK;
    }

    private static CommandLine chosenBy(CommandLine.ParseResult parsed) {
        return parsed.hasSubcommand()
                ? chosenBy(parsed.subcommand())
                : parsed.commandSpec().commandLine();
    }

    private static @Nullable CommandLine command(String name) {
        return parser(name).getSubcommands().get(name);
    }

    static CommandLine allCommands() {
        return parser("");
    }

    private static CommandLine parser(String firstWord) {
        CommandLine root = new CommandLine(new Main());
        List<Class<? extends Subcommand>> named =
                COMMANDS.stream().filter(type -> nameOf(type).equals(firstWord)).toList();
        for (Class<? extends Subcommand> type : named.isEmpty() ? COMMANDS : named) {
            root.addSubcommand(nameOf(type), type);
        }
        return root.setExpandAtFiles(false)
                .setStopAtPositional(firstWord.equals("run"))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(26)
                .registerConverter(Duration.class, converter(Durations::parse))
                .registerConverter(Path.class, converter(Path::of));
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    private static String nameOf(Class<?> type) {
        return type.getSimpleName()
                .replace("Command", "")
                .replaceAll("(?<=.)(?=[A-Z])", "-")
                .toLowerCase(Locale.ROOT);
    }

    private static String explain(ParameterException e) {
        CommandLine where = e.getCommandLine();
        boolean atRoot = where.getParent() == null;
        String problem = String.valueOf(e.getMessage()).replaceFirst("^Error: ", "");
        if (e instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            problem = (word.startsWith("-") ? "unknown option " : atRoot ? "unknown command " : "unexpected argument ")
                    + word;
            if (!unmatched.getSuggestions().isEmpty()) {
                problem += " (did you mean " + unmatched.getSuggestions().get(0) + "?)";
            }
        }
        String help = where.getCommandSpec().qualifiedName() + " --help";
        return problem + "; see " + Terminal.hint(help.substring(help.indexOf(' ') + 1));
    }

    private static int report(Terminal terminal, RuntimeException e) {
        if (System.getenv(Env.DEBUG) != null) {
            e.printStackTrace();
        }
        if (e instanceof StreamLostException
                || (e instanceof UnreachableException && e.getCause() instanceof SSLException)) {
            terminal.note(String.valueOf(e.getMessage()));
            return ExitCodes.UNREACHABLE;
        }
        if (e instanceof UnreachableException) {
            terminal.note(e.getMessage() + "; name a running server with --server, or start one with "
                    + Terminal.hint("dev"));
            return ExitCodes.UNREACHABLE;
        }
        if (e instanceof ProblemException problem) {
            terminal.note(String.valueOf(e.getMessage()));
            return ExitCodes.of(problem);
        }
        if (e instanceof IllegalArgumentException) {
            terminal.note(String.valueOf(e.getMessage()));
            return ExitCodes.BAD_INPUT;
        }
        boolean explained =
                e instanceof StartupException || e instanceof AgentStartException || e instanceof CommandException;
        terminal.note(explained ? String.valueOf(e.getMessage()) : "unexpected " + e + "; HEDDLE_DEBUG=1 shows where");
        return ExitCodes.FAILED;
    }
}
