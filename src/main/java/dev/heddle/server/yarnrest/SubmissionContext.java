package dev.heddle.server.yarnrest;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.Durations;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.node.PartitionService;
import dev.heddle.server.yarnsite.SitePlan;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads YARN's {@code application-submission-context} as a spec whose master is a launch of the YARN dialect. */
final class SubmissionContext {
    private static final int MAX_ATTEMPTS = 100;

    private SubmissionContext() {}

    static AppSpec read(YarnRequestBody body, @Nullable SitePlan site) {
        AppSpec.Builder spec = AppSpec.builder()
                .id(AppId.parse(body.get("application-id").requiredText()))
                .name(body.get("application-name").text())
                .queue(body.get("queue").text())
                .type(body.get("application-type").text("YARN"))
                .priority(body.get("priority").number(0))
                .tags(tags(body.get("application-tags")))
                .yarn(options(body))
                .keepContainers(
                        body.get("keep-containers-across-application-attempts").flag());
        int attempts = body.get("max-app-attempts").number(0);
        if (attempts <= 0 && site != null) {
            attempts = site.attempts();
        }
        if (attempts > 0) {
            spec.maxAttempts(Math.min(attempts, MAX_ATTEMPTS));
        }
        if (body.get("unmanaged-AM").flag()) {
            return spec.unmanaged().build();
        }
        long validityMs = body.get("attempt-failures-validity-interval").longNumber(0);
        spec.forgetFailuresAfter(Durations.ofYarnMillis(validityMs));
        String partition = body.get("am-container-node-label-expression")
                .text(body.get("app-node-label-expression").text(""))
                .strip();
        Map<String, String> labels = partition.isEmpty() ? Map.of() : Map.of(PartitionService.LABEL, partition);
        Resources asked = size(body.get("resource"));
        Resources size = site == null ? asked : site.sizes().rounded(asked);
        return spec.master(MasterSpec.of(
                        launch(body.get("am-container-spec")),
                        size,
                        site == null ? labels : Capabilities.with(labels, Capabilities.RPC)))
                .build();
    }

    private static YarnOptions options(YarnRequestBody body) {
        YarnRequestBody logs = body.get("log-aggregation-context");
        YarnRequestBody cancel = body.get("cancel-tokens-when-complete");
        return new YarnOptions(
                texts(body.get("am-container-spec").get("application-acls"), value -> value.text("")),
                !logs.isGiven()
                        ? null
                        : new YarnOptions.LogAggregation(
                                logs.get("log-include-pattern").text(),
                                logs.get("log-exclude-pattern").text(),
                                logs.get("rolled-log-include-pattern").text(),
                                logs.get("rolled-log-exclude-pattern").text(),
                                logs.get("log-aggregation-policy-class-name").text(),
                                logs.get("log-aggregation-policy-parameters").text()),
                body.get("app-node-label-expression").text(),
                cancel.isGiven() && !cancel.flag());
    }

    private static List<String> tags(YarnRequestBody tags) {
        return (tags.json().isObject() ? tags.get("tag") : tags)
                .list().stream()
                        .filter(YarnRequestBody::isGiven)
                        .map(tag -> tag.requiredText().toLowerCase(Locale.ROOT))
                        .toList();
    }

    private static Resources size(YarnRequestBody resource) {
        Resources size = Resources.of(amount(resource.get("memory"), 1024), amount(resource.get("vCores"), 1));
        for (YarnRequestBody kind :
                resource.get("resourceInformations").get("resourceInformation").list()) {
            String name = kind.get("name").requiredText();
            if (!name.equals(JsonTrees.name(Resources.MEMORY_MB)) && !name.equals(Resources.VCORES)) {
                size = size.with(name.equals(JsonTrees.YARN_GPU) ? Resources.GPU : name, amount(kind.get("value"), 0));
            }
        }
        return size;
    }

    /** YARN raises zero to its minimum allocation. */
    private static int amount(YarnRequestBody given, int minimum) {
        int amount = given.number(0);
        if (amount < 0) {
            throw given.refusal("is " + amount + "; it cannot be negative");
        }
        return amount == 0 ? minimum : amount;
    }

    private static Launch launch(YarnRequestBody spec) {
        YarnRequestBody commands = spec.get("commands").get("command");
        String script =
                commands.list().stream().map(command -> command.text("")).collect(Collectors.joining(" "));
        if (script.isBlank()) {
            throw commands.refusal("is missing");
        }
        Launch launch = Launch.of(Command.shell(script))
                .withDialect(Launch.Dialect.YARN)
                .withEnv(texts(spec.get("environment"), value -> value.text("")))
                .withServiceData(texts(
                        spec.get("service-data"), value -> Base64.getEncoder().encodeToString(value.bytes())))
                .withFiles(spec.get("local-resources").map().entrySet().stream()
                        .map(file -> file(file.getKey(), file.getValue()))
                        .toList());
        return HadoopTokenFile.of(spec.get("credentials"))
                .map(launch::withCredentials)
                .orElse(launch);
    }

    private static FileSpec file(String name, YarnRequestBody file) {
        // Without a timestamp there is no version, so nodes check the source each time.
        String timestamp = file.get("timestamp").text("0");
        return new FileSpec(
                file.get("resource").requiredText(),
                name,
                file.get("type").choice(FileSpec.Type.FILE),
                file.get("visibility").choice(FileSpec.Visibility.APPLICATION),
                null,
                true,
                file.get("pattern").text(),
                timestamp.equals("0")
                        ? null
                        : timestamp + "-" + file.get("size").text("0"));
    }

    private static Map<String, String> texts(YarnRequestBody map, Function<YarnRequestBody, String> reading) {
        Map<String, String> texts = new LinkedHashMap<>();
        map.map().forEach((key, value) -> texts.put(key, reading.apply(value)));
        return texts;
    }
}
