package dev.heddle.queuefile.hadoop;

import dev.heddle.site.HadoopSetting;
import dev.heddle.site.PropertyTable;
import dev.heddle.site.XmlElement;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The properties of {@code capacity-scheduler.xml}. It remembers which were asked for, so the rest can be reported. */
final class HadoopProperties implements PropertyTable.Listener {
    private final PropertyTable table = new PropertyTable();
    private final Map<String, HadoopSetting> expanded = new HashMap<>();
    private final Set<String> used = new HashSet<>();
    private final TranslationWarnings warnings;

    HadoopProperties(XmlElement configuration, TranslationWarnings warnings) {
        this.warnings = warnings;
        table.load(configuration, "", this);
    }

    /** The property, with each {@code ${name}} that the file defines filled in. */
    @Nullable
    HadoopSetting get(String key) {
        HadoopSetting setting = table.get(key);
        if (setting == null) {
            return null;
        }
        used.add(key);
        return expanded.computeIfAbsent(key, unused -> table.expand(setting, name -> variable(setting, name)));
    }

    Optional<HadoopSetting> find(String key) {
        return Optional.ofNullable(get(key));
    }

    /** A property that exists, for a warning about it. It then counts as read. */
    HadoopSetting mention(String key) {
        used.add(key);
        return Objects.requireNonNull(table.get(key));
    }

    /** What follows the prefix in each key that has it. */
    List<String> keysAfter(String prefix) {
        return table.keysAfter(prefix);
    }

    List<HadoopSetting> unused() {
        return table.all().stream()
                .filter(setting -> !used.contains(setting.name()))
                .sorted(Comparator.comparingInt(HadoopSetting::line))
                .toList();
    }

    @Override
    public void warn(HadoopSetting setting, String predicate) {
        warnings.add(setting, predicate);
    }

    @Override
    public void include(XmlElement include) {
        warnings.include(include);
    }

    @Override
    public void empty(HadoopSetting setting) {
        if (setting.name().contains(".acl_")) {
            warnings.noEffect(
                    setting, "an empty value counts as not set, as in YARN; a single space stands for nobody");
        } else if (setting.name().contains("mappings")) {
            warnings.harmless(HadoopSetting.shown(setting.name().replace(CapacityFile.PREFIX, "")));
        } else {
            warnings.noEffect(setting, "an empty value counts as not set, as in YARN");
        }
    }

    /** The environment is not the one that YARN had, so {@code ${env.NAME:-fallback}} always falls back. */
    private @Nullable String variable(HadoopSetting user, String name) {
        if (name.startsWith("env.") && name.contains("-")) {
            return name.substring(name.indexOf('-') + 1);
        }
        HadoopSetting setting = table.get(name);
        if (setting == null) {
            warnings.add(
                    user,
                    "refers to " + HadoopSetting.shown("${" + name + "}")
                            + ", which this file does not define; the environment and other files are not read");
            return null;
        }
        used.add(name);
        return setting.raw();
    }
}
