package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that a node needs to start a container's process.
 *
 * @param secrets like {@code env}, but never shown or logged
 * @param outputs paths in the working folder that are kept when the process ends
 * @param credentials opaque bytes in base64, handed to the process in a file
 * @param serviceData bytes in base64 for the node's auxiliary services, by service name
 * @param killGrace the time between SIGTERM and SIGKILL; the node's default if null
 * @param dialect whose rules the node reads it by; Heddle's own if null
 * @param limits on its disk and its processes; the node's defaults if null
 * @param image the OCI image that the command runs in; if null, it runs on the node itself
 * @param mounts files of the node to show in the image, each as {@code /SOURCE[:/TARGET][:ro]}
 * @param stdin what the command reads; nothing if null
 * @param ports names, for each of which the node chooses a free TCP port
 * @param cwd a folder of the node in which the command starts, in place of its working folder
 * @param health a check that the node repeats, and stops the container for failing
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Launch(
        Command command,
        Map<String, String> env,
        Map<String, String> secrets,
        List<FileSpec> files,
        List<String> outputs,
        @Nullable String credentials,
        Map<String, String> serviceData,
        @Nullable Duration killGrace,
        @Nullable Dialect dialect,
        @Nullable Limits limits,
        @Nullable String image,
        List<String> mounts,
        @Nullable Stdin stdin,
        List<String> ports,
        @Nullable String cwd,
        @Nullable HealthCheck health) {
    public static final Duration DEFAULT_KILL_GRACE = Duration.ofSeconds(10);

    /** YAML takes a key of any length, but the JSON readers of the store and the nodes do not. */
    private static final int MAX_KEY_LENGTH = 4096;

    public enum Dialect {
        /**
         * The command and {@code env} are a ContainerLaunchContext's, unexpanded, and {@code credentials} is Hadoop's
         * token file. The node expands them and sets YARN's variables.
         */
        @JsonProperty("yarn")
        YARN
    }

    @Internal
    public Launch {
        Checks.required("command", command);
        if (dialect == Dialect.YARN && command.script() == null) {
            throw new IllegalArgumentException("command is a list; in the yarn dialect it must be one string");
        }
        env = env instanceof ExtendedVariables ? env : variables("env", env);
        secrets = variables("secrets", namedSecrets(secrets));
        files = Checks.list("files", files);
        Set<String> names = new HashSet<>();
        for (FileSpec file : files) {
            if (!names.add(file.name())) {
                throw new IllegalArgumentException(
                        "files has two entries named " + Checks.quote(file.name()) + "; give one another name");
            }
        }
        outputs = Checks.list("outputs", outputs);
        outputs.forEach(path -> Checks.relativePath("an entry of outputs", path));
        base64("credentials", credentials);
        serviceData = Checks.map("serviceData", serviceData);
        serviceData.keySet().forEach(service -> keyLength("serviceData", service));
        serviceData.forEach((service, data) -> base64("serviceData." + service, data));
        mounts = Checks.list("mounts", mounts);
        ports = PortNames.checked(ports);
        health = health == null ? null : health.among(ports);
        if (cwd != null) {
            checkCwd(cwd, dialect);
        }
    }

    /** Without limits of its own, and without an image. */
    public Launch(
            Command command,
            Map<String, String> env,
            Map<String, String> secrets,
            List<FileSpec> files,
            List<String> outputs,
            @Nullable String credentials,
            Map<String, String> serviceData,
            @Nullable Duration killGrace,
            @Nullable Dialect dialect) {
        this(
                command,
                env,
                secrets,
                files,
                outputs,
                credentials,
                serviceData,
                killGrace,
                dialect,
                null,
                null,
                List.of(),
                null,
                List.of(),
                null,
                null);
    }

    public static Launch of(Command command) {
        return new Launch(command, Map.of(), Map.of(), List.of(), List.of(), null, Map.of(), null, null);
    }

    /** This launch with more variables, which win over those it has. */
    public Launch withEnv(Map<String, String> more) {
        Map<String, String> all = ExtendedVariables.canExtend(env, more)
                ? new ExtendedVariables(env, variables("env", more))
                : merged(env, variables("env", more));
        return StoredValues.withoutLimits(() -> with(copy -> copy.env = all));
    }

    /** This launch with more secrets, which win over those it has. */
    public Launch withSecrets(Map<String, String> more) {
        Map<String, String> all = merged(secrets, variables("secrets", namedSecrets(more)));
        return StoredValues.withoutLimits(() -> with(copy -> copy.secrets = all));
    }

    /** Without {@code secrets}, {@code credentials}, {@code serviceData}, and the passwords and queries in files' URLs. */
    @Internal
    public Launch withoutSecrets() {
        return with(copy -> {
            copy.files = files.stream().map(FileSpec::redacted).toList();
            copy.secrets = Map.of();
            copy.credentials = null;
            copy.serviceData = Map.of();
        });
    }

    /** With what {@link #withoutSecrets} takes from the other, unless this launch sets it itself. */
    @Internal
    public Launch withSecretsOf(Launch other) {
        Map<String, String> inherited = new LinkedHashMap<>(other.secrets);
        inherited
                .keySet()
                .removeIf(name -> env.containsKey(name) && !env.get(name).equals(other.env.get(name)));
        Map<List<String>, String> sources = new HashMap<>();
        other.files.forEach(
                file -> sources.put(List.of(file.name(), file.redacted().source()), file.source()));
        return with(copy -> {
            copy.files = files.stream()
                    .map(file -> file.from(sources.getOrDefault(List.of(file.name(), file.source()), file.source())))
                    .toList();
            copy.secrets = merged(inherited, secrets);
            copy.credentials = credentials != null ? credentials : other.credentials;
            copy.serviceData = merged(other.serviceData, serviceData);
        });
    }

    public Launch withFiles(List<FileSpec> files) {
        return with(copy -> copy.files = files);
    }

    public Launch withOutputs(List<String> outputs) {
        return with(copy -> copy.outputs = outputs);
    }

    public Launch withCredentials(String credentials) {
        return with(copy -> copy.credentials = credentials);
    }

    public Launch withServiceData(Map<String, String> serviceData) {
        return with(copy -> copy.serviceData = serviceData);
    }

    public Launch withKillGrace(Duration killGrace) {
        return with(copy -> copy.killGrace = killGrace);
    }

    public Launch withDialect(Dialect dialect) {
        return with(copy -> copy.dialect = dialect);
    }

    public Launch withLimits(@Nullable Limits limits) {
        return with(copy -> copy.limits = limits);
    }

    public Launch withImage(@Nullable String image) {
        return with(copy -> copy.image = image);
    }

    public Launch withMounts(List<String> mounts) {
        return with(copy -> copy.mounts = mounts);
    }

    public Launch withStdin(@Nullable Stdin stdin) {
        return with(copy -> copy.stdin = stdin);
    }

    public Launch withPorts(List<String> ports) {
        return with(copy -> copy.ports = ports);
    }

    public Launch withCwd(@Nullable String cwd) {
        return with(copy -> copy.cwd = cwd);
    }

    public Launch withHealth(@Nullable HealthCheck health) {
        return with(copy -> copy.health = health);
    }

    /** Leaves out everything that can be secret. */
    @Override
    public String toString() {
        return "Launch[" + command + "]";
    }

    private Launch with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return new Launch(
                command,
                copy.env,
                copy.secrets,
                copy.files,
                copy.outputs,
                copy.credentials,
                copy.serviceData,
                copy.killGrace,
                copy.dialect,
                copy.limits,
                copy.image,
                copy.mounts,
                copy.stdin,
                copy.ports,
                copy.cwd,
                copy.health);
    }

    private final class Copy {
        Map<String, String> env = env();
        Map<String, String> secrets = secrets();
        List<FileSpec> files = files();
        List<String> outputs = outputs();

        @Nullable
        String credentials = credentials();

        Map<String, String> serviceData = serviceData();

        @Nullable
        Duration killGrace = killGrace();

        @Nullable
        Dialect dialect = dialect();

        @Nullable
        Limits limits = limits();

        @Nullable
        String image = image();

        List<String> mounts = mounts();

        @Nullable
        Stdin stdin = stdin();

        List<String> ports = ports();

        @Nullable
        HealthCheck health = health();

        @Nullable
        String cwd = cwd();
    }

    private static Map<String, String> merged(Map<String, String> base, Map<String, String> more) {
        Map<String, String> merged = new LinkedHashMap<>(base);
        merged.putAll(more);
        return merged;
    }

    /** YAML reads {@code {KEY=value}} as one name. This refuses it without quoting the secret in the error. */
    private static @Nullable Map<String, String> namedSecrets(@Nullable Map<String, String> secrets) {
        if (secrets != null) {
            secrets.forEach((name, value) -> {
                if (name.contains("=") || (value == null && !name.matches("\\w*"))) {
                    throw new IllegalArgumentException("secrets has a malformed entry; write each as NAME: value");
                }
            });
        }
        return secrets;
    }

    private static Map<String, String> variables(String field, @Nullable Map<String, String> variables) {
        Map<String, String> checked = Checks.map(field, variables);
        checked.forEach((name, value) -> {
            keyLength(field, name);
            if (name.isEmpty() || name.indexOf('=') >= 0 || name.indexOf('\0') >= 0) {
                throw new IllegalArgumentException(
                        field + " has " + Checks.quote(name) + ", which is not a variable name");
            }
            if (value.indexOf('\0') >= 0) {
                throw new IllegalArgumentException(
                        field + "." + name + " has a NUL character, which no process can be given");
            }
        });
        return checked;
    }

    private static void checkCwd(String cwd, @Nullable Dialect dialect) {
        if (!cwd.startsWith("/") || cwd.length() > MAX_KEY_LENGTH || cwd.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("cwd is " + Checks.quote(cwd)
                    + "; it must be the full path of a folder on the nodes, like /data/project");
        }
        if (dialect != null) {
            throw new IllegalArgumentException(
                    "cwd does not go with the yarn dialect, whose commands expect their files");
        }
    }

    private static void keyLength(String field, String key) {
        if (key.length() > MAX_KEY_LENGTH && StoredValues.limitsApply()) {
            throw new IllegalArgumentException(field + " has a name of over " + MAX_KEY_LENGTH + " characters");
        }
    }

    private static void base64(String field, @Nullable String text) {
        try {
            if (text != null) {
                Base64.getDecoder().decode(text);
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(field + " must be base64", e);
        }
    }
}
