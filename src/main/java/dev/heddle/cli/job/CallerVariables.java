package dev.heddle.cli.job;

import dev.heddle.agent.process.ShellQuoting;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Chooses which of the caller's variables {@code --here} takes to a node. */
final class CallerVariables {
    /** These describe the caller's account, machine or session, or the job in which the caller runs. */
    private static final Pattern LOCAL = Pattern.compile(String.join(
            "|",
            "HEDDLE_.*|HOME|USER|USERNAME|LOGNAME|MAIL|SHELL|SHLVL|_|PWD|OLDPWD|HOST|HOSTNAME|TMP|TMPDIR|TEMP",
            "TERM|TERM_.*|TERMCAP|COLORTERM|COLUMNS|LINES|TTY|TMUX.*|STY|WINDOW|WINDOWID|VSCODE_.*",
            "DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_.*|XDG_(RUNTIME_DIR|SESSION_.*|SEAT.*|VTNR)|SESSION_MANAGER",
            "SSH_.*|SUDO_.*|GPG_(TTY|AGENT_INFO)|KRB5CCNAME|NOTIFY_SOCKET|JOURNAL_STREAM|INVOCATION_ID",
            "(CUDA|NVIDIA|ROCR|HIP)_VISIBLE_DEVICES|SLURM_.*|PBS_.*|LSB_.*|PMIX?_.*"));

    /** These lead to the programs of the caller's machine, and would hide an image's own. */
    private static final Pattern OUTSIDE_IMAGES =
            Pattern.compile("PATH|LD_LIBRARY_PATH|LD_PRELOAD|JAVA_HOME|PYTHONHOME|VIRTUAL_ENV.*|_?CONDA_.*");

    private CallerVariables() {}

    /**
     * Also leaves out any name that a shell cannot set, such as that of an exported function.
     *
     * @param tokens no variable that has one of these is taken
     */
    static Map<String, String> portable(Map<String, String> all, List<String> tokens, boolean inImage) {
        Map<String, String> taken = new TreeMap<>(all);
        taken.keySet()
                .removeIf(name -> !ShellQuoting.exportable(name)
                        || LOCAL.matcher(name).matches()
                        || (inImage && OUTSIDE_IMAGES.matcher(name).matches()));
        taken.values().removeIf(value -> tokens.stream().anyMatch(value::contains));
        return taken;
    }
}
