package dev.heddle.manager.journal;

import dev.heddle.manager.state.SettingRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Durable text values by name, such as the queue file and the host lists. */
public final class StoredSettings {
    private final Journal journal;
    private final Map<String, String> values = new HashMap<>();

    /** Equal for equal names, so that a setting is written once per commit. */
    private record Row(StoredSettings settings, String name) implements Durable {
        @Override
        public void save(ChangeSetBuilder out) {
            out.settings.add(new SettingRecord(name, Objects.requireNonNull(settings.values.get(name))));
        }
    }

    public StoredSettings(Journal journal, List<SettingRecord> stored) {
        this.journal = journal;
        stored.forEach(setting -> values.put(setting.name(), setting.value()));
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public List<SettingRecord> records() {
        return values.entrySet().stream()
                .map(setting -> new SettingRecord(setting.getKey(), setting.getValue()))
                .toList();
    }

    public void set(String name, String value) {
        if (!value.equals(values.put(name, value))) {
            journal.changed(new Row(this, name));
        }
    }
}
