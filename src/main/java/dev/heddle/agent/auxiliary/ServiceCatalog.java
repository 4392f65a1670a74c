package dev.heddle.agent.auxiliary;

import dev.heddle.agent.plugin.AuxiliaryService;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;

/** Finds the services that the options ask for. It holds their jars open until it is closed. */
final class ServiceCatalog implements AutoCloseable {
    private final List<PluginLoader> loaders = new ArrayList<>();

    /** The services to run, by name. A plug-in replaces a built-in service of the same name. */
    Map<String, AuxiliaryService> choose(ServiceOptions options) throws IOException {
        Map<String, AuxiliaryService> chosen = new TreeMap<>();
        for (Path path : options.pluginPath()) {
            plugIn(path).forEach((name, service) -> add(chosen, name, service));
        }
        if (chosen.keySet().containsAll(options.settings().keySet())) {
            return chosen;
        }
        Map<String, AuxiliaryService> known = load(AuxiliaryService.class.getClassLoader(), "the agent's own jar");
        known.putAll(chosen);
        for (String name : options.settings().keySet()) {
            AuxiliaryService service = known.get(name);
            if (service == null) {
                throw new IllegalArgumentException("--aux-service is \"" + name + "\", but the agent knows "
                        + (known.isEmpty() ? "no service" : "only " + String.join(", ", known.keySet()))
                        + "; give the service's jar with --plugin-path");
            }
            chosen.put(name, service);
        }
        return chosen;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(loaders.toArray(Closeable[]::new));
    }

    private Map<String, AuxiliaryService> plugIn(Path path) throws IOException {
        PluginLoader loader = PluginLoader.open(path);
        loaders.add(loader);
        Map<String, AuxiliaryService> found = load(loader, "--plugin-path " + path);
        if (found.isEmpty()) {
            throw new IllegalArgumentException("--plugin-path " + path + " has no service; a jar must name its class in"
                    + " META-INF/services/" + AuxiliaryService.class.getName());
        }
        return found;
    }

    private static Map<String, AuxiliaryService> load(ClassLoader loader, String origin) {
        Map<String, AuxiliaryService> found = new TreeMap<>();
        try {
            for (AuxiliaryService service : ServiceLoader.load(AuxiliaryService.class, loader)) {
                add(found, service.name(), service);
            }
        } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
            String cause = e.getCause() == null ? "" : ": " + e.getCause();
            throw new IllegalArgumentException(origin + " has a service that cannot be loaded: " + e + cause, e);
        }
        return found;
    }

    private static void add(Map<String, AuxiliaryService> services, String name, AuxiliaryService service) {
        if (!name.matches("[\\w-]{1,64}")) {
            throw new IllegalArgumentException(
                    "a service is named \"" + name + "\"; use at most 64 letters, digits, _ and -");
        }
        if (services.put(name, service) != null) {
            throw new IllegalArgumentException("two services are named " + name + "; take one off --plugin-path");
        }
    }
}
