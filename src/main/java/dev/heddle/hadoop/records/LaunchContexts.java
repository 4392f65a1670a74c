package dev.heddle.hadoop.records;

import dev.heddle.api.Command;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.ResourceTimestamp;
import dev.heddle.api.YarnOptions;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;

/** Turns YARN's launch contexts into launches, and back. Nothing is expanded here, since only the node knows the values. */
public final class LaunchContexts {
    private LaunchContexts() {}

    /** Equal contexts give equal launches, so a submission that is sent again is known for a retry. */
    public static Launch fromYarn(ContainerLaunchContext context) {
        Map<String, String> serviceData = new TreeMap<>();
        context.getServiceData().forEach((service, data) -> serviceData.put(service, base64(data)));
        List<FileSpec> files = new ArrayList<>();
        new TreeMap<>(context.getLocalResources()).forEach((name, resource) -> files.add(file(name, resource)));
        Launch launch = Launch.of(Command.shell(String.join(" ", context.getCommands())))
                .withDialect(Launch.Dialect.YARN)
                .withEnv(new TreeMap<>(context.getEnvironment()))
                .withFiles(files)
                .withServiceData(serviceData);
        ByteBuffer tokens = context.getTokens();
        return tokens == null || tokens.limit() == 0 ? launch : launch.withCredentials(base64(tokens));
    }

    /** For a NodeManager. Secrets are left out, since it copies a container's variables into its logs. */
    public static ContainerLaunchContext toYarn(Launch launch, YarnOptions options) {
        Map<String, LocalResource> files = new HashMap<>();
        launch.files().forEach(file -> files.put(file.name(), resource(file)));
        Map<String, ByteBuffer> serviceData = new HashMap<>();
        launch.serviceData().forEach((service, data) -> serviceData.put(service, bytes(data)));
        String credentials = launch.credentials();
        return ContainerLaunchContext.newInstance(
                files,
                new HashMap<>(launch.env()),
                List.of(launch.command().toString()),
                serviceData,
                credentials == null ? null : bytes(credentials),
                SubmissionOptions.aclsToYarn(options.acls()));
    }

    private static LocalResource resource(FileSpec file) {
        ResourceTimestamp timestamp = ResourceTimestamp.in(file.version())
                .orElseThrow(() -> new IllegalArgumentException(
                        "the local resource " + file.name() + " has no timestamp, which a NodeManager needs"));
        return LocalResource.newInstance(
                URL.fromURI(URI.create(file.source())),
                LocalResourceType.valueOf(file.type().name()),
                LocalResourceVisibility.valueOf(file.visibility().name()),
                timestamp.size(),
                timestamp.modifiedMs(),
                file.pattern());
    }

    private static ByteBuffer bytes(String base64) {
        return ByteBuffer.wrap(Base64.getDecoder().decode(base64));
    }

    private static FileSpec file(String name, LocalResource resource) {
        FileSpec.Type type = FileSpec.Type.valueOf(resource.getType().name());
        FileSpec.Visibility visibility =
                FileSpec.Visibility.valueOf(resource.getVisibility().name());
        // YARN lets every file that it localizes be run.
        return new FileSpec(
                source(name, resource),
                name,
                type,
                visibility,
                null,
                type == FileSpec.Type.FILE,
                type == FileSpec.Type.PATTERN ? resource.getPattern() : null,
                new ResourceTimestamp(resource.getTimestamp(), resource.getSize()).version());
    }

    private static String source(String name, LocalResource resource) {
        try {
            return resource.getResource().toPath().toUri().toString();
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("the local resource " + name + " has a bad URL: " + e.getMessage(), e);
        }
    }

    private static String base64(ByteBuffer buffer) {
        return Base64.getEncoder().encodeToString(YarnRecords.bytesOf(buffer));
    }
}
