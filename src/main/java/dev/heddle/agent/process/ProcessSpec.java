package dev.heddle.agent.process;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.api.Command;
import dev.heddle.api.Env;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an executor runs.
 *
 * @param env set on top of the few variables that are inherited from the agent
 * @param secrets like {@code env}, with other names, but never put on a command line
 * @param privateScript keeps the command, if it is a script, off the command line too
 * @param input null for none
 */
public record ProcessSpec(
        ContainerInfo info,
        ContainerDirs dirs,
        Command command,
        Map<String, String> env,
        Map<String, String> secrets,
        boolean privateScript,
        @Nullable ProcessInput input) {

    /** Without input. */
    public ProcessSpec(
            ContainerInfo info,
            ContainerDirs dirs,
            Command command,
            Map<String, String> env,
            Map<String, String> secrets,
            boolean privateScript) {
        this(info, dirs, command, env, secrets, privateScript, null);
    }

    public ProcessSpec withCommand(Command other) {
        return new ProcessSpec(info, dirs, other, env, secrets, privateScript, input);
    }

    public ProcessSpec withInput(ProcessInput other) {
        return new ProcessSpec(info, dirs, command, env, secrets, privateScript, other);
    }

    /** With more variables, which win over those and the secrets that it has. */
    public ProcessSpec withEnv(Map<String, String> more) {
        Map<String, String> all = new LinkedHashMap<>(env);
        all.putAll(more);
        Map<String, String> otherSecrets = new LinkedHashMap<>(secrets);
        otherSecrets.keySet().removeAll(more.keySet());
        return new ProcessSpec(info, dirs, command, all, otherSecrets, privateScript, input);
    }
    /** Where it starts. This is read from its variables, so that a later agent finds it in those of its processes. */
    public String folder() {
        return env.getOrDefault(Env.CWD, dirs.work().toString());
    }

    /** Leaves out everything that can be secret. */
    @Override
    public String toString() {
        return "ProcessSpec[" + info.id() + "]";
    }
}
