package dev.heddle.agent.auxiliary;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Which auxiliary services a node runs.
 *
 * @param settings by the name of a service; a built-in one runs only if it is here
 * @param pluginPath jars, and folders of jars; every service in them runs
 * @param site each runs unless a plug-in has its name
 */
public record ServiceOptions(
        Map<String, Map<String, String>> settings, List<Path> pluginPath, SiteServiceOptions site) {
    public static final ServiceOptions NONE = new ServiceOptions(Map.of(), List.of());

    public ServiceOptions {
        settings = Map.copyOf(settings);
        pluginPath = List.copyOf(pluginPath);
    }

    public ServiceOptions(Map<String, Map<String, String>> settings, List<Path> pluginPath) {
        this(settings, pluginPath, SiteServiceOptions.NONE);
    }

    /** Each of {@code services} is {@code NAME} or {@code NAME:k=v,k=v}. */
    public static ServiceOptions parse(List<String> services, List<Path> pluginPath) {
        Map<String, Map<String, String>> settings = new LinkedHashMap<>();
        for (String service : services) {
            String[] parts = service.split(":", 2);
            if (settings.put(parts[0], parts.length == 1 ? Map.of() : pairs(parts[0], parts[1])) != null) {
                throw new IllegalArgumentException(
                        "--aux-service names " + parts[0] + " twice; give it once, as NAME:k=v,k=v");
            }
        }
        return new ServiceOptions(settings, pluginPath);
    }

    private static Map<String, String> pairs(String service, String text) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String pair : text.split(",", -1)) {
            int sign = pair.indexOf('=');
            if (sign < 1) {
                throw new IllegalArgumentException(
                        "--aux-service " + service + " has the setting \"" + pair + "\"; write it as NAME:k=v,k=v");
            }
            pairs.put(pair.substring(0, sign), pair.substring(sign + 1));
        }
        return Map.copyOf(pairs);
    }
}
