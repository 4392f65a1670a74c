package dev.heddle.server.openapi;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Paths;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Lazy;

/** Puts what users call first, starting with a submission, and what masters and agents call last. */
@Lazy
final class OperationOrder implements OpenApiCustomizer {
    private static final List<String> FIRST = List.of("Applications", "Logs", "Files", "Schedules", "Cluster");
    private static final List<String> LAST = List.of("Masters", "Agents");

    @Override
    public void customise(OpenAPI api) {
        api.getTags().sort(Comparator.comparingInt(tag -> rank(tag.getName())));
        Paths sorted = new Paths();
        api.getPaths().entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(path -> sorted.addPathItem(path.getKey(), path.getValue()));
        api.setPaths(sorted);
    }

    private static int rank(String tag) {
        return FIRST.contains(tag) ? FIRST.indexOf(tag) - FIRST.size() : LAST.indexOf(tag) + 1;
    }
}
