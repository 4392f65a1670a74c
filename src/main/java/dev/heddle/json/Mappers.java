package dev.heddle.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.jdk.StringDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The Jackson settings that {@link Json} and {@code Documents} share. */
final class Mappers {
    private Mappers() {}

    static JsonMapper.Builder builder() {
        JsonFactory factory = JsonFactory.builder()
                // The default pool uses all its buffers in turn, so none is in a cache.
                .recyclerPool(JsonRecyclerPools.threadLocalPool())
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(DocumentTree.MAX_DEPTH)
                        .build())
                .build();
        return JsonMapper.builder(factory)
                .addModule(module())
                .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .withCoercionConfigDefaults(
                        coercion -> coercion.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail));
    }

    private static SimpleModule module() {
        SimpleModule module = new SimpleModule("heddle");
        module.setValueInstantiators(new RecordConstructors());
        // With its stock reader of strings, Jackson takes the elements of a list in a list for the outer one's, and
        // then loses its place. With any other, it refuses the inner list.
        module.addDeserializer(String.class, new StringDeserializer() {});
        readAsText(module, AppId.class, AppId::parse);
        readAsText(module, AttemptId.class, AttemptId::parse);
        readAsText(module, ContainerId.class, ContainerId::parse);
        readAsText(module, NodeId.class, NodeId::parse);
        readAsText(module, Duration.class, Durations::parse);
        writeAsText(module, ContainerId.class, ContainerId::toString);
        writeAsText(module, NodeId.class, NodeId::toString);
        writeAsText(module, Duration.class, Durations::format);
        return module.addSerializer(Resources.class, new ResourcesWriter());
    }

    private static <T> void writeAsText(SimpleModule module, Class<T> type, Function<T, String> format) {
        module.addSerializer(type, new ValueSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializationContext context) {
                out.writeString(format.apply(value));
            }
        });
    }

    /** Any scalar goes to {@code parse}, whose own refusal then says how such a value is written. */
    private static <T> void readAsText(SimpleModule module, Class<T> type, Function<String, T> parse) {
        module.addDeserializer(type, new ValueDeserializer<>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) {
                return in.currentToken().isScalarValue()
                        ? parse.apply(in.getString())
                        : context.reportInputMismatch(type, "not a scalar");
            }
        });
        module.addKeyDeserializer(type, new KeyDeserializer() {
            @Override
            public Object deserializeKey(String key, DeserializationContext context) {
                return parse.apply(key);
            }
        });
    }
}
