package dev.heddle.agent.container;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Image;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds the process for a launch of the yarn dialect, with the variables that a NodeManager would set. */
final class YarnLaunch {
    /** Hadoop's token file with nothing in it: the magic, the version, no tokens, no keys. */
    private static final String NO_TOKENS =
            Base64.getEncoder().encodeToString(new byte[] {'H', 'D', 'T', 'S', 0, 0, 0});

    static final ShellSafePaths PLAIN_NAMES = new ShellSafePaths(Path.of("/tmp"));

    private static final Pattern REFERENCE = Pattern.compile("\\$([A-Za-z_]\\w*)");

    private YarnLaunch() {}

    /** Frameworks expect a token file even if nobody gave them a token. */
    static Launch withTokenFile(Launch launch) {
        return launch.credentials() == null ? launch.withCredentials(NO_TOKENS) : launch;
    }

    static ProcessSpec specFor(NodeDescription node, NodeContainerRecord container, ContainerDirs dirs, Launch launch)
            throws IOException {
        ContainerDirs plain = PLAIN_NAMES.of(dirs);
        Map<String, String> fixed = ContainerEnvironment.fixed(node, container, dirs, launch);
        fixed.putAll(variables(node, container.info(), plain));
        Map<String, String> secrets = new LinkedHashMap<>(launch.secrets());
        secrets.keySet().removeAll(fixed.keySet());

        Map<String, String> text = ContainerEnvironment.defaults(node, dirs, plain);
        text.put("MALLOC_ARENA_MAX", "4");
        // As in YARN, an image's own JAVA_HOME or HADOOP_HOME wins over the node's.
        Map<String, String> unlessSet = new LinkedHashMap<>();
        boolean inImage = Image.of(launch).isPresent();
        node.yarnEnv()
                .forEach((name, value) -> (inImage && YarnScript.canSet(name) ? unlessSet : text).put(name, value));
        Map<String, String> expanded = new LinkedHashMap<>();
        withAdminEnv(launch.env(), node.adminEnv()).forEach((name, value) -> {
            if (!YarnScript.canSet(name)) {
                text.put(name, YarnScript.expand(value, plain.logs()));
            } else if (!fixed.containsKey(name) && !secrets.containsKey(name)) {
                expanded.put(name, value);
            }
        });
        text.putAll(fixed);
        text.keySet().removeAll(secrets.keySet());
        Command script = Command.shell(
                YarnScript.defaults(unlessSet) + YarnScript.of(launch.command().toString(), expanded, plain.logs()));
        return new ProcessSpec(container.info(), dirs, script, text, secrets, true);
    }

    /** As in YARN, a value goes after the launch's own, and {@code $NAME} is the launch's variable or else the agent's. */
    private static Map<String, String> withAdminEnv(Map<String, String> own, Map<String, String> admin) {
        Map<String, String> all = new LinkedHashMap<>(own);
        admin.forEach((name, value) -> all.merge(
                name,
                REFERENCE
                        .matcher(value)
                        .replaceAll(reference -> Matcher.quoteReplacement(all.getOrDefault(
                                reference.group(1), System.getenv().getOrDefault(reference.group(1), "")))),
                (first, second) -> first + ":" + second));
        return all;
    }

    private static Map<String, String> variables(NodeDescription node, ContainerInfo container, ContainerDirs dirs) {
        return Map.of(
                "CONTAINER_ID", container.id().toString(),
                "NM_HOST", node.id().host(),
                "NM_PORT", Integer.toString(node.id().port()),
                "NM_HTTP_PORT", Integer.toString(node.httpPort()),
                "USER", container.user(),
                "LOGNAME", container.user(),
                "PWD", dirs.work().toString(),
                "LOCAL_DIRS", dirs.app().toString(),
                "LOG_DIRS", dirs.logs().toString(),
                "HADOOP_TOKEN_FILE_LOCATION", dirs.credentials().toString());
    }
}
