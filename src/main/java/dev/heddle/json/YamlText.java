package dev.heddle.json;

import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;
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
        StandardRepresenter representer = new StandardRepresenter(style) {
            @Override
            protected Node representScalar(Tag tag, String text, ScalarStyle usual) {
                // The library would write U+0085 as a line break, which it is not to a reader of YAML 1.2.
                return super.representScalar(tag, text, text.contains("\u0085") ? ScalarStyle.DOUBLE_QUOTED : usual);
            }
        };
        return new Dump(style, representer).dumpToString(Json.mapper().readValue(Json.write(value), Object.class));
    }
}
