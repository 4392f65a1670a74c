package dev.heddle.site;

import static java.util.Map.entry;

import dev.heddle.api.ProblemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The properties in a site's configuration folder, as YARN's daemons read them: with includes, final properties,
 * deprecated names and variables. Of Hadoop's defaults it knows only those that other values commonly refer to. Any
 * method throws a {@link ProblemException} that names the file and the line if a file or a value is unusable.
 */
public final class HadoopSite {
    /** What YARN's daemons read, in their order. */
    public static final List<String> YARN_FILES = List.of("core-site.xml", "yarn-site.xml", "resource-types.xml");

    private static final Map<String, String> NEW_NAMES = Map.ofEntries(
            entry("fs.default.name", "fs.defaultFS"),
            entry("dfs.df.interval", "fs.df.interval"),
            entry("dfs.umaskmode", "fs.permissions.umask-mode"),
            entry("dfs.nfs.exports.allowed.hosts", "nfs.exports.allowed.hosts"),
            entry("hadoop.configured.node.mapping", "net.topology.configured.node.mapping"),
            entry("topology.node.switch.mapping.impl", "net.topology.node.switch.mapping.impl"),
            entry("topology.script.file.name", "net.topology.script.file.name"),
            entry("topology.script.number.args", "net.topology.script.number.args"),
            entry("yarn.client.max-nodemanagers-proxies", "yarn.client.max-cached-nodemanagers-proxies"),
            entry("yarn.resourcemanager.display.per-user-apps", "yarn.webapp.filter-entity-list-by-user"),
            entry("yarn.resourcemanager.system-metrics-publisher.enabled", "yarn.system-metrics-publisher.enabled"));

    private static final Map<String, String> DEFAULTS = Map.of(
            "fs.defaultFS", "file:///",
            "hadoop.tmp.dir", "/tmp/hadoop-${user.name}",
            "yarn.resourcemanager.hostname", "0.0.0.0",
            "yarn.nodemanager.hostname", "0.0.0.0",
            "yarn.timeline-service.hostname", "0.0.0.0");

    /** Something in a file that does not count. {@code predicate} completes a sentence about it. */
    public record Skipped(HadoopSetting setting, String predicate) {}

    private final Path folder;
    private final List<String> files;
    private final PropertyTable table = new PropertyTable(NEW_NAMES);
    /** By the setting as it is written. Each is expanded once, since the table bounds all expansion together. */
    private final Map<HadoopSetting, HadoopSetting> expanded = new HashMap<>();

    private final List<Skipped> skipped = new ArrayList<>();

    private HadoopSite(Path folder, List<String> files) {
        this.folder = folder;
        this.files = files;
        SiteLoader loader =
                new SiteLoader(folder, table, (setting, predicate) -> skipped.add(new Skipped(setting, predicate)));
        files.stream().map(folder::resolve).filter(Files::exists).forEach(loader::load);
    }

    /** Reads those of {@link #YARN_FILES} that exist. The folder must have {@code yarn-site.xml}. */
    public static HadoopSite read(Path folder) {
        if (!Files.exists(folder.resolve("yarn-site.xml"))) {
            throw ProblemException.invalid(
                    folder + (Files.isDirectory(folder) ? " has no yarn-site.xml" : " is not a folder")
                            + "; name Hadoop's configuration folder, such as /etc/hadoop/conf");
        }
        return new HadoopSite(folder.toAbsolutePath().normalize(), YARN_FILES);
    }

    /** Reads the site again with one more file on top, such as {@code mapred-site.xml}, if that exists. */
    public HadoopSite with(String file) {
        return new HadoopSite(
                folder, Stream.concat(files.stream(), Stream.of(file)).toList());
    }

    public Path folder() {
        return folder;
    }

    /** The property with its variables filled in, if a file sets it. */
    public Optional<HadoopSetting> find(String name) {
        return Optional.ofNullable(table.get(name)).map(this::expand);
    }

    /** The same, or else Hadoop's default, which the caller gives and which may have variables too. */
    public HadoopSetting get(String name, String otherwise) {
        return find(name).orElseGet(() -> expand(new HadoopSetting(name, otherwise, "Hadoop's default", 0)));
    }

    /** Hadoop takes anything but true or false for {@code otherwise}. */
    public boolean flag(String name, boolean otherwise) {
        return get(name, "").text().equalsIgnoreCase(String.valueOf(!otherwise)) != otherwise;
    }

    /** Every property that counts, as it is written, in the order of the names. */
    public List<HadoopSetting> written() {
        return List.copyOf(table.all());
    }

    public boolean isFinal(String name) {
        return table.isFinal(name);
    }

    /** What follows the prefix in each name that has it. */
    public List<String> keysAfter(String prefix) {
        return table.keysAfter(prefix);
    }

    public List<Skipped> skipped() {
        return List.copyOf(skipped);
    }

    /** The content of the file that a property names. A relative path starts at the folder. */
    public byte[] file(HadoopSetting path) {
        try {
            return SiteLoader.bytes(folder.resolve(path.text()));
        } catch (ProblemException e) {
            throw path.refused("names " + folder.resolve(path.text()) + ", which cannot be read: " + e.getMessage());
        }
    }

    private synchronized HadoopSetting expand(HadoopSetting written) {
        return expanded.computeIfAbsent(written, first -> table.expand(written, this::variable));
    }

    private @Nullable String variable(String name) {
        if (name.startsWith("env.")) {
            return environment(name.substring("env.".length()));
        }
        HadoopSetting setting = table.get(name);
        return System.getProperty(name, setting == null ? DEFAULTS.get(name) : setting.raw());
    }

    /** As in a shell, {@code NAME-fallback} covers a variable that is not set, and {@code :-} an empty one too. */
    private static @Nullable String environment(String expression) {
        int dash = expression.indexOf('-');
        if (dash < 0) {
            return System.getenv(expression);
        }
        boolean colon = expression.startsWith(":-", dash - 1);
        String value = System.getenv(expression.substring(0, colon ? dash - 1 : dash));
        return value == null || (colon && value.isEmpty()) ? expression.substring(dash + 1) : value;
    }
}
