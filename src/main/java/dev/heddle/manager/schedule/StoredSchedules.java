package dev.heddle.manager.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.StoredValues;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.SettingTable;
import dev.heddle.manager.journal.StoredSettings;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SettingRecord;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The schedules in the stored settings, and so in every commit's transaction and in backups. What a tick changes has a
 * table of its own, so that it does not write the specs again.
 */
public final class StoredSchedules {
    /** The start of the names of the settings that hold the specs. */
    public static final String SPECS = "schedules.";

    private static final String PROGRESS = "scheduleProgress.";

    /**
     * It holds the spec's secrets.
     *
     * @param tokenId with {@code groups} and {@code admin}, as when its owner created or last resumed it
     * @param provenance the outputs that its spec takes from other jobs
     * @param ended how those of its spec's {@code afterApps} ended that have, since a tick does not read the history
     */
    record Definition(
            ScheduleSpec schedule,
            String user,
            List<String> groups,
            boolean admin,
            @Nullable String tokenId,
            Instant createdAt,
            boolean paused,
            @Nullable Provenance provenance,
            List<End> ended) {
        Definition {
            Objects.requireNonNull(user, "user is missing");
            Objects.requireNonNull(createdAt, "createdAt is missing");
            groups = List.copyOf(groups);
            ended = List.copyOf(Objects.requireNonNullElse(ended, List.of()));
        }

        String key() {
            return keyOf(user, schedule.name());
        }

        Provenance buildsOn() {
            return Objects.requireNonNullElse(provenance, Provenance.NONE);
        }

        Map<AppId, FinalStatus> endsById() {
            return ended.stream().collect(Collectors.toMap(End::app, End::status));
        }

        /** The applications of its {@code afterApps} that have yet to end. */
        List<AppId> awaited() {
            Map<AppId, FinalStatus> ends = endsById();
            return schedule.spec().afterApps().stream()
                    .map(AppDependency::id)
                    .filter(id -> !ends.containsKey(id))
                    .toList();
        }

        void checkCanStart() {
            Map<AppId, FinalStatus> ends = endsById();
            for (AppDependency each : schedule.spec().afterApps()) {
                FinalStatus status = ends.get(each.id());
                if (status != null && !each.isMetBy(status)) {
                    throw ProblemException.conflict("the spec can never start, since " + each.id()
                            + ", which it waits for, ended as " + status);
                }
            }
        }

        Definition withPaused(boolean now) {
            return new Definition(schedule, user, groups, admin, tokenId, createdAt, now, provenance, ended);
        }

        Definition withRightsOf(Caller owner) {
            return new Definition(
                    schedule,
                    user,
                    owner.groups(),
                    owner.admin(),
                    owner.tokenId(),
                    createdAt,
                    paused,
                    provenance,
                    ended);
        }

        Definition withEnd(End end) {
            List<End> more = Stream.concat(ended.stream(), Stream.of(end)).toList();
            return new Definition(schedule, user, groups, admin, tokenId, createdAt, paused, provenance, more);
        }
    }

    record End(AppId app, FinalStatus status) {}

    /** What a schedule keeps from retention: its spec's uploads, and the outputs that it builds on. */
    public record Needs(AppSpec spec, Provenance provenance) {}

    /** @param doneUntil no tick up to this time will fire */
    record Progress(
            Instant doneUntil,
            Schedule.@Nullable Tick lastTick,
            @Nullable AppId lastAppId) {
        Progress {
            Objects.requireNonNull(doneUntil, "doneUntil is missing");
        }

        static Progress startingAt(Instant createdAt) {
            return new Progress(createdAt, null, null);
        }
    }

    private final SettingTable definitions;
    private final SettingTable progress;

    StoredSchedules(StoredSettings settings) {
        definitions = new SettingTable(settings, "schedules");
        progress = new SettingTable(settings, "scheduleProgress");
    }

    /** Keys are one word, and sort by user. With an empty name it is the start of all of the user's keys. */
    static String keyOf(String user, String name) {
        return HexFormat.of().formatHex(user.getBytes(UTF_8)) + "/" + name;
    }

    public static boolean owns(String setting) {
        return setting.startsWith(SPECS) || setting.startsWith(PROGRESS);
    }

    /** Throws unless a recovery can use this setting, which is one that it {@link #owns}. */
    public static void check(SettingRecord setting) {
        for (String json : SettingTable.entries(setting.value()).values()) {
            if (setting.name().startsWith(SPECS)) {
                var unused = CronLine.of(read(json, Definition.class).schedule());
            } else {
                var unused = read(json, Progress.class);
            }
        }
    }

    /** For a setting whose name starts with {@link #SPECS}. */
    public static List<Needs> needsIn(SettingRecord setting) {
        return SettingTable.entries(setting.value()).values().stream()
                .map(json -> read(json, Definition.class))
                .map(each -> new Needs(each.schedule().spec(), each.buildsOn()))
                .toList();
    }

    /** One whose progress was damaged starts again from {@code now}, so that no tick fires twice. */
    void forEach(Instant now, BiConsumer<Definition, Progress> action) {
        Map<String, Progress> byKey = new HashMap<>();
        progress.forEach((key, json) -> byKey.put(key, read(json, Progress.class)));
        definitions.forEach((key, json) ->
                action.accept(read(json, Definition.class), byKey.getOrDefault(key, new Progress(now, null, null))));
    }

    void put(Definition definition) {
        definitions.put(definition.key(), Json.text(definition));
    }

    void put(String key, Progress now) {
        progress.put(key, Json.text(now));
    }

    void remove(String key) {
        definitions.remove(key);
        progress.remove(key);
    }

    private static <T> T read(String json, Class<T> type) {
        return StoredValues.withoutLimits(() -> Json.mapper().readValue(json, type));
    }
}
