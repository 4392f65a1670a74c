package dev.heddle.agent.yarnsite;

import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.auxiliary.SiteServiceOptions;
import dev.heddle.site.HadoopSetting;
import dev.heddle.site.HadoopSite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The auxiliary services that the site names.
 *
 * @param own the agent's environment
 */
record NodeServices(NodeProperties node, Map<String, String> own) {
    private static final String SHUFFLE = "mapreduce_shuffle";
    private static final String SHUFFLE_CLASS = "org.apache.hadoop.mapred.ShuffleHandler";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{\\w+}|\\$\\w+|\\{\\{\\w+}}");

    /** Where Hadoop's scripts find a NodeManager's jars. */
    private static final List<String> HADOOP_JARS = List.of(
            "$HADOOP_COMMON_HOME/share/hadoop/common/lib/*",
            "$HADOOP_COMMON_HOME/share/hadoop/common/*",
            "$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*",
            "$HADOOP_HDFS_HOME/share/hadoop/hdfs/*",
            "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*",
            "$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*",
            "$HADOOP_YARN_HOME/share/hadoop/yarn/*",
            "$HADOOP_YARN_HOME/share/hadoop/yarn/timelineservice/*",
            "$HADOOP_YARN_HOME/share/hadoop/yarn/timelineservice/lib/*");

    ServiceOptions with(List<Path> pluginPath) {
        if (node.flag("aux-services.manifest.enabled", false)) {
            throw node.get("aux-services.manifest.enabled", "")
                    .refused(
                            "is true, and an agent reads no manifest; list its services in yarn.nodemanager.aux-services");
        }
        HadoopSetting names = node.get("aux-services", "");
        HadoopSite mapReduce = node.site().with("mapred-site.xml");
        Map<String, Map<String, String>> plugins = new HashMap<>();
        Map<String, String> classes = new HashMap<>();
        for (String name : names.items()) {
            if (!name.matches("[A-Za-z_]\\w{0,63}")) {
                throw names.part(name).mustBe("a name of at most 64 letters, digits and _, with no digit first");
            }
            String className = node.get("aux-services." + name + ".class", name.equals(SHUFFLE) ? SHUFFLE_CLASS : "")
                    .text();
            if (name.equals(SHUFFLE)
                    && className.equals(SHUFFLE_CLASS)
                    && !mapReduce.flag("mapreduce.shuffle.ssl.enabled", false)) {
                int port = mapReduce.get("mapreduce.shuffle.port", "13562").count();
                plugins.put(name, Map.of("port", Integer.toString(port)));
            } else if (!className.isEmpty()) {
                node.find("aux-services." + name + ".remote-classpath").ifPresent(remote -> {
                    throw remote.refused(
                            "is set, and an agent fetches no service's jars; copy them to this node, and name"
                                    + " them in yarn.nodemanager.aux-services." + name + ".classpath");
                });
                classes.put(name, className);
            } else if (!pluginPath.isEmpty()) {
                plugins.put(name, Map.of());
            } else {
                throw names.refused("has " + HadoopSetting.quote(name) + ", but yarn.nodemanager.aux-services." + name
                        + ".class is not set; set it, or name the services to run with --aux-service");
            }
        }
        String account = node.site().get("heddle.aux-services.user", "yarn").text();
        return new ServiceOptions(
                plugins, pluginPath, new SiteServiceOptions(classes, classPath(), javaOptions(), account));
    }

    /** Vendors' packages have other folders than Apache's, and name them in {@code yarn.application.classpath}. */
    private List<String> classPath() {
        return Stream.of(
                        List.of(node.site().folder().toString()),
                        HADOOP_JARS,
                        List.of(own.getOrDefault("HADOOP_CLASSPATH", "").split(":")),
                        List.of(node.site()
                                .get("yarn.application.classpath", "")
                                .text()
                                .split("[,:]")))
                .flatMap(List::stream)
                .flatMap(entry -> expand(entry.strip()).stream())
                .filter(entry -> entry.startsWith("/"))
                .distinct()
                .toList();
    }

    private List<String> javaOptions() {
        List<String> options = new ArrayList<>();
        expand("$HADOOP_COMMON_HOME/lib/native").ifPresent(folder -> options.add("-Djava.library.path=" + folder));
        Pattern.compile("\\S+")
                .matcher(node.site().get("heddle.aux-services.java-opts", "").text())
                .results()
                .forEach(option -> options.add(option.group()));
        return options;
    }

    /** Empty if the path uses a variable that is not set. */
    private Optional<String> expand(String path) {
        Map<String, String> variables = new HashMap<>(own);
        variables.putAll(new NodeVariables(node, own).defaults());
        String expanded = VARIABLE.matcher(path)
                .replaceAll(reference -> Matcher.quoteReplacement(
                        variables.getOrDefault(reference.group().replaceAll("\\W", ""), "\0")));
        return expanded.contains("\0") ? Optional.empty() : Optional.of(expanded);
    }
}
