package dev.heddle.cli.serve;

import dev.heddle.agent.AgentOptions;
import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.image.RuntimeChoice;
import dev.heddle.api.NodeRegistration;
import dev.heddle.cli.command.NameValuePairs;
import dev.heddle.cli.command.ResourceOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that {@code agent} and {@code dev} share: what a node offers, and how it runs containers. */
final class NodeFlags {
    @Mixin
    ResourceOptions resources = new ResourceOptions();

    @Option(
            names = "--gpus",
            paramLabel = "ID",
            split = ",",
            description = "The device ids of the GPUs to offer, like 0,1.")
    List<String> gpus = new ArrayList<>();

    @Option(names = "--rack", paramLabel = "RACK", description = "The node's rack, like /r1.")
    String rack = NodeRegistration.DEFAULT_RACK;

    @Option(names = "--label", paramLabel = "NAME=VALUE", description = "A label that tasks can ask for. Repeatable.")
    List<String> labels = new ArrayList<>();

    @Option(
            names = "--yarn-env",
            paramLabel = "NAME[=VALUE]",
            description = "A variable for the containers of YARN's applications, like HADOOP_CONF_DIR. Repeatable.")
    List<String> yarnEnv = new ArrayList<>();

    @Mixin
    LogFlags logs = new LogFlags();

    @Mixin
    FileFlags files = new FileFlags();

    @Mixin
    IsolationFlags isolation = new IsolationFlags();

    @Option(
            names = "--image-runtime",
            paramLabel = "auto|apptainer|podman|none",
            description = "What runs containers that have an image. Default: auto, which is the first that works here."
                    + " The log says which and why.")
    RuntimeChoice imageRuntime = RuntimeChoice.AUTO;

    @Mixin
    LimitFlags limits = new LimitFlags();

    @Mixin
    HealthFlags health = new HealthFlags();

    @Option(
            names = "--aux-service",
            paramLabel = "NAME[:K=V,...]",
            description = "Run a built-in auxiliary service, or give a plug-in its settings. Repeatable.")
    List<String> services = new ArrayList<>();

    @Option(
            names = "--plugin-path",
            paramLabel = "PATH",
            description = "A jar, or a folder of jars, whose auxiliary services are run. Repeatable.")
    List<Path> pluginPath = new ArrayList<>();

    AgentOptions.Builder options() {
        AgentOptions.Builder options = new AgentOptions.Builder();
        options.resources = resources.spec();
        options.gpus = gpus;
        options.rack = rack;
        options.labels = NameValuePairs.parse("--label", labels);
        options.yarnEnv = NameValuePairs.variables("--yarn-env", yarnEnv);
        options.files = files.options();
        options.isolation = isolation.isolation();
        options.imageRuntime = imageRuntime;
        options.limits = limits.options();
        options.health = health.options();
        options.services = ServiceOptions.parse(services, pluginPath);
        options.logs = logs.options();
        return options;
    }
}
