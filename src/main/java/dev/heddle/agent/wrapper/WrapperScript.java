package dev.heddle.agent.wrapper;

import static dev.heddle.agent.process.ShellQuoting.export;
import static dev.heddle.agent.process.ShellQuoting.exportable;
import static dev.heddle.agent.process.ShellQuoting.quote;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Env;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds what a {@link ReusableWrapper}'s shell reads: a prologue, and then one compound command for each container,
 * so that a shell that is given only a part of one runs nothing. Arguments and variables are in the script, as UTF-8,
 * because the JVM would encode them in the agent's locale. It uses only built-ins, so the command is its one fork.
 *
 * <p>The wrapper runs as the agent's user and outside the container's cgroup, so that neither the command nor its
 * limits can kill it before the exit code is written. Its standard output leads to {@link WrapperEvents}.
 *
 * @param shell runs the commands that are scripts
 */
public record WrapperScript(String shell) {
    /**
     * The wrapper holds both pipes open for reading, and never reads. With no agent, a container then gets no SIGPIPE,
     * and what it prints waits in the pipe. For the same reason a wrapper whose input ends stays until the pipes have
     * been emptied and deleted. It then takes with it what the command left behind, unless that has a stop's grace.
     */
    static final String PROLOGUE = """
            exec 3>> %1$s 4<> stdout 5<> stderr 6< stdout 7< stderr 4>&- 5>&-
            signalled=
            trap : HUP INT QUIT USR1 USR2 PIPE
            trap 'echo "$1 $? %2$s"
            echo %2$s >&3 && while [ -p stdout ] && sleep 1; do :; done
            [ -n "$signalled" ] || kill -s KILL -- -$$' EXIT
            """.formatted(WrapperFolder.RECORD, WrapperRecord.CLOSED);

    /** Between these five go the container's id, what opens its input, its command, and what closes its input. */
    private static final String[] CONTAINER = """
            {
            trap 'signalled=%s' TERM
            echo %s@ >&3 || exit 125
            code=143
            if [ -z "$signalled" ]; then
            @(
            [ ! -e %s ] || exit 143
            @
            ) < /dev/null > stdout 2> stderr 3>&- 6<&- 7<&-
            code=$?
            @fi
            { times; echo "%s$code $signalled"; } >&3
            echo "$1 $code $signalled"
            trap - TERM
            }
            """.formatted(
                    WrapperRecord.SIGNALLED, WrapperRecord.BEGAN, WrapperFolder.STOP, WrapperRecord.ENDED)
            .split("@", -1);

    /**
     * A child of the wrapper holds the input's pipes open for writing until a line arrives on the third. No signal but
     * SIGKILL ends it, since the command would take that for the end of its input.
     */
    private static final String HOLD_PIPES = """
            exec 8<> %1$s 9<> %2$s 4< %2$s 5<> %3$s
            (trap '' HUP INT QUIT TERM USR1 USR2; read -r _ <&5) > /dev/null 3>&- 4<&- 6<&- 7<&- &
            exec 8>&- 9>&-
            """;

    private static final String RELEASE_PIPES = "echo >&5; exec 4<&- 5>&-; wait\n";

    /** Linux refuses a single argument of 128 KiB. */
    private static final int MAX_ARGUMENT_BYTES = 100_000;

    /** {@code joinFiles} are the files through which a process joins the container's cgroup. */
    public byte[] compose(ProcessSpec spec, Account account, List<Path> joinFiles) throws IOException {
        StringBuilder text = new StringBuilder(4096)
                .append(CONTAINER[0])
                .append(spec.info().id())
                .append(CONTAINER[1]);
        if (spec.input() instanceof ProcessInput.FromPipe pipe) {
            text.append(HOLD_PIPES.formatted(quote(pipe.stage()), quote(pipe.stdin()), quote(pipe.end())));
        }
        boolean piped = spec.input() instanceof ProcessInput.FromPipe;
        text.append(CONTAINER[2]).append(piped ? "exec <&4 4<&- 5>&-\n" : "");
        appendJoin(text, joinFiles);
        appendAsUser(text, spec, account, piped);
        text.append(CONTAINER[3]).append(piped ? RELEASE_PIPES : "");
        return text.append(CONTAINER[4]).toString().getBytes(StandardCharsets.UTF_8);
    }

    /**
     * For a shell of its own, which becomes a further process of a running container. The shell prints an empty line
     * when it has read all of this and joined the cgroup, and what it is sent after that is the command's input.
     */
    public byte[] composeBeside(ProcessSpec spec, Account account, List<Path> joinFiles) throws IOException {
        StringBuilder text = new StringBuilder(account.isOther() ? "{\numask go-w\n" : "{\n");
        appendJoin(text, joinFiles);
        appendAsUser(text.append("echo\n"), spec, account, true);
        return text.append("\n}\n").toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void appendJoin(StringBuilder text, List<Path> joinFiles) {
        for (Path joinFile : joinFiles) {
            text.append("echo 0 > ").append(quote(joinFile)).append(" || exit 125\n");
        }
    }

    private void appendAsUser(StringBuilder text, ProcessSpec spec, Account account, boolean keepsInput)
            throws IOException {
        if (account.isOther()) {
            // Root must not set the launch's variables, so a second shell does so as the user.
            String end = "END_" + UUID.randomUUID().toString().replace("-", "");
            text.append("cd /\nexec");
            account.prefix().forEach(word -> text.append(' ').append(quote(word)));
            text.append(keepsInput ? " /bin/sh 4<&0 << '" : " /bin/sh << '")
                    .append(end)
                    .append("'\n{\n");
            appendCommand(text, spec, account);
            text.append(keepsInput ? "\n} <&4 4<&-\n" : "\n} < /dev/null\n").append(end);
        } else {
            appendCommand(text, spec, account);
        }
    }

    private static String redirection(@Nullable ProcessInput input) {
        if (input instanceof ProcessInput.FromFile from) {
            return "[ -f %1$s ] || { printf '%%s\\n' %2$s >&2; exit 125; }\nexec < %1$s\n"
                    .formatted(
                            quote(from.file()), quote("heddle: stdin names " + from.file() + ", which is not a file"));
        }
        if (input instanceof ProcessInput.FromTerminal terminal) {
            String nobody = "{ echo 'heddle: nobody attached to the terminal' >&2; exit 129; }";
            return "exec 0<> " + quote(terminal.device()) + "\n"
                    + (terminal.gated() ? "read -r _ || " + nobody + "\n" : "") + "exec >&0 2>&0\n";
        }
        return "";
    }

    private void appendCommand(StringBuilder text, ProcessSpec spec, Account account) throws IOException {
        text.append(
                        spec.env().containsKey(Env.CWD)
                                ? ShellQuoting.enter(spec.folder(), account.name())
                                : "cd -P -- " + quote(spec.folder()) + " || exit 125")
                .append("\nunset OLDPWD\n");
        text.append(redirection(spec.input()));
        BiConsumer<String, String> set =
                (name, value) -> text.append(export(name, value)).append('\n');
        ShellLauncher.LOCALE.forEach(set);
        account.variables().forEach(set);
        text.append(account.setup());
        List<String> assignments = new ArrayList<>();
        spec.env().forEach((name, value) -> {
            if (exportable(name)) {
                set.accept(name, value);
            } else {
                assignments.add(name + "=" + value);
            }
        });
        for (Map.Entry<String, String> secret : spec.secrets().entrySet()) {
            if (!exportable(secret.getKey())) {
                throw ShellQuoting.cannotKeepSecret(secret.getKey());
            }
            set.accept(secret.getKey(), secret.getValue());
        }
        List<String> argv = argv(spec, account);
        List<String> words = new ArrayList<>(ShellQuoting.withVariables(assignments, argv));
        if (!argv.get(0).contains("/")) {
            text.append("command -v -- ")
                    .append(quote(argv.get(0)))
                    .append(" > /dev/null || { printf '%s\\n' ")
                    .append(quote("heddle: the program " + argv.get(0) + " is not on this node's PATH"))
                    .append(" >&2; exit 127; }\n");
        }
        if (spec.input() instanceof ProcessInput.FromTerminal) {
            String setsid = SystemPrograms.find("setsid")
                    .orElseThrow(() -> new IOException("a terminal needs the program setsid, from util-linux"));
            words.addAll(0, List.of(setsid, "-c"));
        }
        text.append("exec");
        words.forEach(word -> text.append(' ').append(quote(word)));
    }

    private List<String> argv(ProcessSpec spec, Account account) throws IOException {
        String script = spec.command().script();
        if (script == null) {
            return spec.command().argv();
        }
        byte[] bytes = script.getBytes(StandardCharsets.UTF_8);
        if (bytes.length <= MAX_ARGUMENT_BYTES && !spec.privateScript()) {
            return List.of(shell, "-c", "--", script);
        }
        Path file = spec.dirs().writeControlFile("script", bytes);
        account.own(file);
        return List.of(shell, file.toString());
    }
}
