package dev.heddle.cli.job;

import dev.heddle.api.Launch;
import dev.heddle.cli.command.NameValuePairs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that set a launch's variables. */
final class VariableOptions {
    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME[=VALUE]",
            description = "An environment variable. A name alone passes on your own value. Repeatable.")
    List<String> env = new ArrayList<>();

    @Option(names = "--secret", paramLabel = "NAME[=VALUE]", description = "Like --env, but never shown or logged.")
    List<String> secrets = new ArrayList<>();

    /** A new value for what is a secret already stays one, since a secret would win over a plain variable. */
    Launch applyTo(Launch launch) {
        Map<String, String> plain = new LinkedHashMap<>();
        Map<String, String> hidden = new LinkedHashMap<>();
        NameValuePairs.variables("--env", env)
                .forEach((name, value) -> (launch.secrets().containsKey(name) ? hidden : plain).put(name, value));
        hidden.putAll(NameValuePairs.variables("--secret", secrets));
        return launch.withEnv(plain).withSecrets(hidden);
    }
}
