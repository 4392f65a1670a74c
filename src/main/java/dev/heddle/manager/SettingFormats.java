package dev.heddle.manager;

import dev.heddle.manager.access.DelegationService;
import dev.heddle.manager.access.TokenService;
import dev.heddle.manager.app.ReservedIds;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.manager.journal.AuditTrail;
import dev.heddle.manager.journal.SettingTable;
import dev.heddle.manager.node.HostFilter;
import dev.heddle.manager.node.ImportedLabels;
import dev.heddle.manager.schedule.StoredSchedules;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** What a recovery must know of each stored setting before it builds a manager: whether it can be used, and is needed. */
public final class SettingFormats {
    private static final Set<String> ESSENTIAL =
            Set.of(AdminService.QUEUE_FILE, AdminService.STARTUP_FILE, HostFilter.INCLUDE, HostFilter.EXCLUDE);

    private SettingFormats() {}

    /** Whether going on without it could admit users or hosts that an administrator has shut out. */
    public static boolean isEssential(String name) {
        return ESSENTIAL.contains(name);
    }

    /** Throws if the setting's owner would. */
    public static void check(SettingRecord setting) {
        String name = setting.name();
        String value = setting.value();
        if (name.equals(AdminService.QUEUE_FILE)) {
            QueueFile.parse(value.getBytes(StandardCharsets.UTF_8));
        } else if (name.equals(AuditTrail.REFUSALS)) {
            var unused = Long.parseLong(value);
        } else if (name.startsWith(TokenService.TABLE + ".")) {
            SettingTable.entries(value).values().forEach(TokenService::check);
        } else if (name.startsWith(DelegationService.TABLE + ".")) {
            SettingTable.entries(value).values().forEach(DelegationService::parse);
        } else if (name.startsWith(ReservedIds.TABLE + ".")) {
            SettingTable.entries(value).keySet().forEach(Integer::parseInt);
        } else if (name.startsWith(StoredUsage.TABLE + ".")) {
            SettingTable.entries(value).forEach((key, reading) -> StoredUsage.parse(key, reading, 0));
        } else if (name.equals(ImportedLabels.SETTING)) {
            ImportedLabels.parse(value);

        } else if (StoredSchedules.owns(name)) {
            StoredSchedules.check(setting);
        } else if (name.startsWith(AppliedChanges.TABLE + ".")) {
            SettingTable.entries(value).values().forEach(AppliedChanges::check);
        }
    }
}
