package dev.heddle.agent.auxiliary;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.AppId;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores which applications use which service. Each file has mode 600, since the data is often a key. */
final class ServiceRegistrations {
    /** {@code data} is in base64. */
    record Registration(AppId app, String service, String user, String data) {
        @Override
        public String toString() {
            return app + "." + service;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(ServiceRegistrations.class);

    private final Path folder;

    ServiceRegistrations(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    void save(Registration registration) throws IOException {
        SafeFiles.replace(fileOf(registration.app(), registration.service()), Json.write(registration));
    }

    /** Reads all registrations, and deletes damaged files and temporary files left by a crash. */
    List<Registration> recover() throws IOException {
        List<Registration> found = new ArrayList<>();
        SafeFiles.readAll(folder, Registration.class, (name, registration) -> found.add(registration));
        return found;
    }

    void remove(AppId app, String service) {
        try {
            Files.deleteIfExists(fileOf(app, service));
        } catch (IOException e) {
            LOG.warn("Cannot remove the data of {} for {}: {}", app, service, SafeFiles.describe(e));
        }
    }

    private Path fileOf(AppId app, String service) {
        return folder.resolve(app + "." + service + ".json");
    }
}
