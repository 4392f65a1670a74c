package dev.heddle.api;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an application would be submitted as now: its spec with the changes made since, and without its id or secrets.
 *
 * @param omitted the names of the {@code secrets} that were left out; {@code credentials} and {@code serviceData}, if it
 *     had those; and a phrase for each file whose URL had a password or a query
 */
public record ShownSpec(AppSpec spec, List<String> omitted) {
    public ShownSpec {
        omitted = Checks.list("omitted", omitted);
    }

    @Internal
    public static ShownSpec of(AppSpec whole) {
        Set<String> omitted = new TreeSet<>();
        AppSpec spec = whole.withEachLaunch((place, launch) -> {
            omitted.addAll(launch.secrets().keySet());
            if (launch.credentials() != null) {
                omitted.add("credentials");
            }
            if (!launch.serviceData().isEmpty()) {
                omitted.add("serviceData");
            }
            launch.files().stream()
                    .filter(file -> !file.equals(file.redacted()))
                    .forEach(file -> omitted.add("part of the URL of " + file.name()));
            return launch.withoutSecrets();
        });
        return new ShownSpec(spec, List.copyOf(omitted));
    }
}
