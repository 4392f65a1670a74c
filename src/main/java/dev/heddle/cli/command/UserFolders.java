package dev.heddle.cli.command;

import java.util.Map;

/** Where the command line keeps a user's own files, by the XDG Base Directory rules. */
public final class UserFolders {
    private UserFolders() {}

    public static String home(Map<String, String> environment) {
        return environment.getOrDefault("HOME", System.getProperty("user.home"));
    }

    public static String config(Map<String, String> environment) {
        return folder(environment, "XDG_CONFIG_HOME", "/.config");
    }

    static String state(Map<String, String> environment) {
        return folder(environment, "XDG_STATE_HOME", "/.local/state");
    }

    private static String folder(Map<String, String> environment, String variable, String inHome) {
        String chosen = environment.getOrDefault(variable, "");
        return (chosen.isEmpty() ? home(environment).concat(inHome) : chosen).concat("/heddle");
    }
}
