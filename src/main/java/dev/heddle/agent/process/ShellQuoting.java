package dev.heddle.agent.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Quotes text for {@code sh}. */
public final class ShellQuoting {
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /** Names that some {@code sh} will not export as they are given. */
    private static final Set<String> RESERVED =
            Set.of("BASHOPTS", "EUID", "LINENO", "OPTIND", "PPID", "RANDOM", "SECONDS", "SHELLOPTS", "UID");

    private ShellQuoting() {}

    /** One word, of which the shell expands nothing. */
    public static String quote(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }

    /** The same for a command that is shown to a person, with quotes only where it needs them. */
    public static String quoteIfNeeded(String word) {
        return word.matches("[\\w./:,+@-]+") ? word : quote(word);
    }

    /** Whether every {@code sh} can set a variable of this name. */
    public static boolean exportable(String name) {
        return SHELL_NAME.matcher(name).matches() && !RESERVED.contains(name);
    }

    /** The command that runs {@code argv} with these {@code NAME=value}, whose names need not be {@link #exportable}. */
    public static List<String> withVariables(List<String> assignments, List<String> argv) {
        if (assignments.isEmpty()) {
            return argv;
        }
        List<String> words = new ArrayList<>(List.of("/usr/bin/env", "--"));
        words.addAll(assignments);
        if (argv.get(0).contains("=")) {
            // env would take the program for one more variable, and a shell in between could drop the others.
            words.addAll(List.of("nice", "-n", "0"));
        }
        words.addAll(argv);
        return words;
    }

    /** The error for a secret whose name is not {@link #exportable}: only a command line could set it. */
    public static IOException cannotKeepSecret(String name) {
        return new IOException("secrets." + name + " cannot be kept secret, because a shell cannot set that name;"
                + " choose another, of letters, digits and underscores");
    }

    /** The command that enters a launch's {@code cwd}, or else says why not and exits. */
    public static String enter(String folder, String account) {
        String error = "heddle: cwd is " + folder + ", but that folder is not on this node, or " + account
                + " may not enter it";
        return "cd -P -- " + quote(folder) + " 2> /dev/null || { printf '%s\\n' " + quote(error) + " >&2; exit 125; }";
    }

    /** The command that sets a variable whose name is {@link #exportable}. */
    public static String export(String name, String value) {
        return "export " + name + "=" + quote(value);
    }
}
