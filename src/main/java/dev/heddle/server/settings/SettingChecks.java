package dev.heddle.server.settings;

/** Refuses a bad value by the name of its setting. */
public final class SettingChecks {
    private SettingChecks() {}

    public static void positive(String setting, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException(setting + " must be more than 0");
        }
    }
}
