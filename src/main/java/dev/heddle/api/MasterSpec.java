package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The container that runs an application master: a {@link Launch}, its size, and the labels that its node needs. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record MasterSpec(
        @Nullable ResourceSpec resources,
        Map<String, String> labels,
        Command command,
        Map<String, String> env,
        Map<String, String> secrets,
        List<FileSpec> files,
        List<String> outputs,
        @Nullable String credentials,
        Map<String, String> serviceData,
        @Nullable Duration killGrace,
        Launch.@Nullable Dialect dialect,
        @Nullable Limits limits,
        @Nullable String image,
        List<String> mounts,
        @Nullable String cwd) {
    @Internal
    public MasterSpec {
        ResourceSpec.container(TaskSpec.sizeOf(resources));
        labels = Checks.labels(labels);
        Launch launch = new Launch(
                command,
                env,
                secrets,
                files,
                outputs,
                credentials,
                serviceData,
                killGrace,
                dialect,
                limits,
                image,
                mounts,
                null,
                List.of(),
                cwd,
                null);
        env = launch.env();
        secrets = launch.secrets();
        files = launch.files();
        outputs = launch.outputs();
        serviceData = launch.serviceData();
        mounts = launch.mounts();
    }

    /** Without limits of its own, and without an image. */
    public MasterSpec(
            @Nullable ResourceSpec resources,
            Map<String, String> labels,
            Command command,
            Map<String, String> env,
            Map<String, String> secrets,
            List<FileSpec> files,
            List<String> outputs,
            @Nullable String credentials,
            Map<String, String> serviceData,
            @Nullable Duration killGrace,
            Launch.@Nullable Dialect dialect) {
        this(
                resources,
                labels,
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
                null);
    }

    public static MasterSpec of(Launch launch, Resources resources) {
        return of(launch, resources, Map.of());
    }

    public static MasterSpec of(Launch launch, Resources resources, Map<String, String> labels) {
        if (launch.stdin() != null || launch.health() != null || !launch.ports().isEmpty()) {
            throw new IllegalArgumentException(
                    "a master has no stdin, ports or health; only tasks and its containers do");
        }
        return new MasterSpec(
                ResourceSpec.of(resources),
                labels,
                launch.command(),
                launch.env(),
                launch.secrets(),
                launch.files(),
                launch.outputs(),
                launch.credentials(),
                launch.serviceData(),
                launch.killGrace(),
                launch.dialect(),
                launch.limits(),
                launch.image(),
                launch.mounts(),
                launch.cwd());
    }

    public Launch launch() {
        return StoredValues.withoutLimits(() -> new Launch(
                command,
                env,
                secrets,
                files,
                outputs,
                credentials,
                serviceData,
                killGrace,
                dialect,
                limits,
                image,
                mounts,
                null,
                List.of(),
                cwd,
                null));
    }

    /** The master's resources, with the defaults filled in. */
    public Resources size() {
        return TaskSpec.sizeOf(resources);
    }

    /** Leaves out everything that can be secret. */
    @Override
    public String toString() {
        return "MasterSpec[" + command + "]";
    }
}
