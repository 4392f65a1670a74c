package dev.heddle.cli;

import dev.heddle.api.Env;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.command.UserFolders;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.client.Connection;
import dev.heddle.json.DocumentValue;
import dev.heddle.json.Documents;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The user's {@code config.yaml}, which supplies the flags that a command line leaves out. A key at the top is a flag of
 * the connection or of {@code run}, or else a command with its own flags and subcommands below it.
 */
final class UserDefaults {
    private static final int MAX_BYTES = 1 << 20;
    private static final String SERVER = "--server";
    private static final String TOKEN_FILE = "--token-file";
    private static final String RUN = "run";

    /** The flags that every client has, each with the variable that wins over the file. */
    private static final Map<String, String> CONNECTION =
            Map.of(SERVER, Env.SERVER, TOKEN_FILE, Env.TOKEN, "--ca-file", Env.CA_FILE);

    /** @param values one for each time that the flag is given */
    private record Setting(DocumentValue written, List<String> values) {}

    private final String file;
    private final Map<String, String> environment;
    private final Function<String, @Nullable CommandLine> commands;

    /** The settings by flag, under the words of their command; the top level is under no words. */
    private final Map<List<String>, Map<String, Setting>> sections = new HashMap<>();

    private UserDefaults(
            String file, Map<String, String> environment, Function<String, @Nullable CommandLine> commands) {
        this.file = file;
        this.environment = environment;
        Map<String, @Nullable CommandLine> built = new HashMap<>();
        this.commands = name -> built.computeIfAbsent(name, commands);
    }

    /**
     * Returns the words, with the file's flags for their command added.
     *
     * @param commands gives the command of a name, or null
     */
    static String[] complete(
            String[] words,
            CommandLine.ParseResult parsed,
            String file,
            Map<String, String> environment,
            Function<String, @Nullable CommandLine> commands) {
        UserDefaults defaults = new UserDefaults(file, environment, commands);
        try {
            Documents.openUnlessEmpty(InputFile.read(file, MAX_BYTES)).ifPresent(defaults::readTop);
            return defaults.addTo(words, parsed);
        } catch (ProblemException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    private void readTop(DocumentValue root) {
        read(List.of(), root, Objects.requireNonNull(commands.apply(RUN)), commands);
    }

    private void read(
            List<String> path,
            DocumentValue section,
            CommandLine command,
            Function<String, @Nullable CommandLine> below) {
        Map<String, Setting> settings = sections.computeIfAbsent(path, unused -> new LinkedHashMap<>());
        Map<String, OptionSpec> flags = new LinkedHashMap<>();
        command.getCommandSpec().options().stream()
                .filter(flag -> !flag.usageHelp())
                .forEach(flag -> flags.put(flag.longestName().substring(2), flag));
        section.entries("a mapping, with lines like `queue: research`").forEach((key, value) -> {
            String name = spelledAsFlag(key);
            OptionSpec flag = flags.get(name);
            CommandLine inner = flag == null ? below.apply(name) : null;
            if (flag != null) {
                if (!value.isEmpty() && settings.put("--" + name, new Setting(value, values(flag, value))) != null) {
                    throw value.invalid(name + " is given twice; keep one");
                }
            } else if (inner == null || value.isSingle()) {
                throw section.unknownField(key, flags.keySet());
            } else if (!(inner.getCommand() instanceof ClientCommand)
                    && inner.getSubcommands().isEmpty()) {
                throw value.invalid("only commands that call a server take defaults from this file");
            } else if (!value.isEmpty()) {
                List<String> deeper =
                        Stream.concat(path.stream(), Stream.of(name)).toList();
                read(deeper, value, inner, inner.getSubcommands()::get);
            }
        });
    }

    /** {@code tokenFile}, {@code token_file} and {@code --token-file} all mean {@code token-file}. */
    private static String spelledAsFlag(String key) {
        return key.strip()
                .replaceFirst("^--", "")
                .replaceAll("(?<=[a-z])(?=[A-Z])|_", "-")
                .toLowerCase(Locale.ROOT);
    }

    private List<String> values(OptionSpec flag, DocumentValue value) {
        if (flag.typeInfo().isBoolean()) {
            return List.of(Boolean.toString(value.flag()));
        }
        if (value.isMapping() && takesPairs(flag)) {
            return value.entries("a mapping").entrySet().stream()
                    .map(each ->
                            each.getKey() + "=" + expandHome(each.getValue().text("a single value")))
                    .toList();
        }
        boolean isServer = flag.longestName().equals(SERVER);
        List<String> texts = (flag.isMultiValue() || isServer ? value.items() : List.of(value))
                .stream().map(item -> expandHome(item.text("a single value"))).toList();
        if (isServer) {
            String urls = String.join(",", texts);
            var unused = value.check(() -> Connection.to(urls));
            return List.of(urls);
        }
        String folder = file.substring(0, file.lastIndexOf('/') + 1);
        return CONNECTION.containsKey(flag.longestName()) && !texts.get(0).startsWith("/")
                ? List.of(folder + texts.get(0))
                : texts;
    }

    private String expandHome(String text) {
        return text.startsWith("~/") ? UserFolders.home(environment) + text.substring(1) : text;
    }

    private static boolean takesPairs(OptionSpec flag) {
        return flag.isMultiValue() && flag.paramLabel().matches("NAME\\[?=.*");
    }

    private String[] addTo(String[] words, CommandLine.ParseResult parsed) {
        List<CommandLine> chain = parsed.asCommandLineList();
        CommandSpec command = chain.get(chain.size() - 1).getCommandSpec();
        List<String> path =
                chain.stream().skip(1).map(CommandLine::getCommandName).toList();
        Map<String, List<String>> typed = new HashMap<>();
        for (CommandLine.ParseResult level = parsed; level != null; level = level.subcommand()) {
            level.matchedOptions().forEach(flag -> typed.put(flag.longestName(), flag.originalStringValues()));
        }
        Map<String, Setting> settings = settingsFor(path, command);
        if (isOtherServer(serverOfToken(path, settings), chosenServer(settings, typed))) {
            settings.remove(TOKEN_FILE);
        }
        if (typed.containsKey("--service")) {
            // A service starts again without limit, and refuses a number of retries.
            settings.remove("--retries");
        }
        List<String> added = new ArrayList<>();
        settings.forEach((name, setting) -> {
            OptionSpec flag = command.findOption(name);
            if (!environment.getOrDefault(CONNECTION.getOrDefault(name, ""), "").isBlank()) {
                return;
            }
            List<String> given = typed.getOrDefault(name, List.of());
            for (String value : setting.values()) {
                if (takesPairs(flag)
                        ? given.stream().noneMatch(pair -> sameName(pair, value))
                        : !typed.containsKey(name)) {
                    added.add(checked(path, name + "=" + value, setting));
                }
            }
        });
        List<String> all = new ArrayList<>(List.of(words));
        all.addAll(all.indexOf(command.name()) + 1, added);
        return all.toArray(String[]::new);
    }

    /** Of the top level, other commands than {@code run} take only what cannot change what they act on. */
    private Map<String, Setting> settingsFor(List<String> path, CommandSpec command) {
        Map<String, Setting> settings = new LinkedHashMap<>();
        sections.getOrDefault(List.of(), Map.of()).forEach((name, setting) -> {
            if (path.equals(List.of(RUN)) || CONNECTION.containsKey(name)) {
                settings.put(name, setting);
            } else if (name.equals("--queue") && command.findOption("--default-queue") != null) {
                settings.put("--default-queue", setting);
            }
        });
        settings.putAll(sections.getOrDefault(path, Map.of()));
        return settings;
    }

    /** A token at the top is for the server at the top, also where a command's section names another. */
    private @Nullable Setting serverOfToken(List<String> path, Map<String, Setting> settings) {
        Setting top = sections.getOrDefault(List.of(), Map.of()).get(SERVER);
        return top == null || sections.getOrDefault(path, Map.of()).containsKey(TOKEN_FILE)
                ? settings.get(SERVER)
                : top;
    }

    /** Blank for the default. */
    private String chosenServer(Map<String, Setting> settings, Map<String, List<String>> typed) {
        List<String> flag = typed.get(SERVER);
        if (flag != null) {
            return String.join(",", flag);
        }
        String variable = environment.getOrDefault(Env.SERVER, "");
        Setting written = settings.get(SERVER);
        return variable.isBlank() && written != null ? written.values().get(0) : variable;
    }

    /** The file's token is for the file's server, and must not reach another. */
    private static boolean isOtherServer(@Nullable Setting own, String chosen) {
        return own != null && !chosen.isBlank() && !urls(own.values().get(0)).containsAll(urls(chosen));
    }

    private static List<String> urls(String text) {
        return Stream.of(text.split(","))
                .map(url -> url.strip().replaceAll("^http://|/+$", "").toLowerCase(Locale.ROOT))
                .toList();
    }

    private static boolean sameName(String pair, String other) {
        return pair.split("=", 2)[0].equals(other.split("=", 2)[0]);
    }

    /** Parses the one flag by itself, so that a value of the wrong type is refused with its line. */
    private String checked(List<String> path, String word, Setting setting) {

        CommandLine root = Objects.requireNonNull(commands.apply(path.get(0))).getParent();
        try {
            root.parseArgs(
                    Stream.concat(path.stream(), Stream.of("--help", word)).toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw setting.written()
                    .invalid(String.valueOf(e.getMessage())
                            .replaceFirst("^Invalid value for option '.*?'( \\(.*?\\))?: ", ""));
        }
        return word;
    }
}
