package dev.heddle.json;

import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes a value as YAML that {@link Documents} reads back. */
public final class YamlText {
    private YamlText() {}

    public static String of(Object value) {
        DumpSettings style = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setIndicatorIndent(2)
                .setIndentWithIndicator(true)
                .setSplitLines(false)
                .build();
        return new Dump(style).dumpToString(Json.mapper().readValue(Json.write(value), Object.class));
    }
}
