package dev.heddle.agent.container;

import dev.heddle.agent.process.ShellQuoting;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The script that starts a launch of the yarn dialect. Values and the command stand in double quotes, unescaped, as in
 * a NodeManager's script: frameworks escape their arguments for exactly these two passes through a shell.
 */
final class YarnScript {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(" + NAME + ")}}");
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\{#?)?(" + NAME + ")");

    /** The first flag lets Java 8 pass over the others. The agent cannot know which Java a command runs. */
    private static final String ADD_OPENS =
            "-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED"
                    + " --add-exports=java.base/sun.net.dns=ALL-UNNAMED --add-exports=java.base/sun.net.util=ALL-UNNAMED";

    private final Map<String, String> values = new LinkedHashMap<>();
    private final Set<String> visited = new HashSet<>();
    private final StringBuilder text = new StringBuilder("set -e\nexport JVM_PID=$$\n");

    private YarnScript() {}

    /** Every name in {@code variables} must pass {@link #canSet}. */
    static String of(String command, Map<String, String> variables, Path logs) {
        YarnScript script = new YarnScript();
        variables.forEach((name, value) -> script.values.put(name, expand(value, logs)));
        variables.keySet().forEach(script::export);
        return script.text + "exec \"${BASH:-/bin/sh}\" -c -- \"" + expand(command, logs) + "\"\n";
    }

    /** Lines that set those of these variables that have no value yet. */
    static String defaults(Map<String, String> variables) {
        StringBuilder lines = new StringBuilder();
        variables.forEach((name, value) ->
                lines.append("[ -n \"${" + name + "+set}\" ] || " + ShellQuoting.export(name, value) + "\n"));
        return lines.toString();
    }

    static boolean canSet(String name) {
        return NAME.matcher(name).matches();
    }

    static String expand(String text, Path logs) {
        return PLACEHOLDER
                .matcher(text)
                .replaceAll("\\$$1")
                .replace("<CPS>", ":")
                .replace("<ADD_OPENS>", ADD_OPENS)
                .replace("<LOG_DIR>", logs.toString());
    }

    /** Exports a variable after those that it refers to. A circular reference gets the node's value. */
    private void export(String name) {
        String value = values.get(name);
        if (value == null || !visited.add(name)) {
            return;
        }
        for (Matcher reference = REFERENCE.matcher(value); reference.find(); ) {
            export(reference.group(1));
        }
        text.append("export ").append(name).append("=\"").append(value).append("\"\n");
    }
}
