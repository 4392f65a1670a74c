package dev.heddle.server.openapi;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.springframework.core.io.ClassPathResource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** Reads the resources in openapi/. */
final class OpenApiFiles {
    private OpenApiFiles() {}

    /** With SnakeYAML, since Jackson's reader does not follow aliases. */
    static <T> Map<String, T> read(String name) {
        String text =
                Uncheck.get(() -> new ClassPathResource("openapi/" + name).getContentAsString(StandardCharsets.UTF_8));
        return new Yaml(new SafeConstructor(new LoaderOptions())).load(text);
    }
}
