package dev.heddle.server.openapi;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Input;
import dev.heddle.api.NodeId;
import dev.heddle.api.Params;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.media.ArraySchema;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.NumberSchema;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Lazy;

/** Describes the types whose JSON is not the list of their Java fields. */
@Lazy
final class WireSchemas implements ModelConverter {
    private static final Map<Class<?>, Supplier<Schema<?>>> SCHEMAS = Map.of(
            AppId.class,
            () -> text("application_1700000000000_0017"),
            AttemptId.class,
            () -> text("appattempt_1700000000000_0017_000001"),
            ContainerId.class,
            () -> text("container_e01_1700000000000_0017_01_000001"),
            NodeId.class,
            () -> text("n1:8042"),
            Duration.class,
            () -> text("30s").description("With a unit: ms, s, m, h or d"),
            Params.class,
            WireSchemas::params,
            Command.class,
            WireSchemas::command);

    @Override
    public @Nullable Schema<?> resolve(
            AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Class<?> raw = Json.mapper().constructType(type.getType()).getRawClass();
        if (raw == Resources.class || raw == ResourceSpec.class) {
            // Generators would name a schema that is written in place after the first field that has it.
            context.defineModel(Resources.class.getSimpleName(), resources());
            return new Schema<>().$ref(Resources.class.getSimpleName());
        }
        Supplier<Schema<?>> known = SCHEMAS.get(raw);
        if (known != null) {
            return known.get();
        }
        if (raw.isRecord() && raw.isMemberClass()) {
            // Prefix nested records with their outer name, since generated clients use these as class names.
            type.setName(raw.getEnclosingClass().getSimpleName() + raw.getSimpleName());
        }
        Schema<?> schema = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        Schema<?> model = raw.isRecord()
                ? context.getDefinedModels().get(raw.isMemberClass() ? type.getName() : raw.getSimpleName())
                : null;
        if (model != null) {
            model.setRequired(RequiredFields.alwaysWritten(raw));
            ExperimentalMarks.mark(model, raw);
        }
        if (schema != null && raw.isEnum() && schema.getEnum() != null) {
            // UNKNOWN is only a client's fallback for a newer value; the server never sends it.
            schema.getEnum().remove("UNKNOWN");
        }
        if (schema != null && raw == FileSpec.class) {
            return new Schema<>().addOneOfItem(schema).addOneOfItem(new StringSchema().description("The source alone"));
        }
        if (schema != null && raw == Input.class) {
            return new Schema<>().addOneOfItem(schema).addOneOfItem(new StringSchema().description("The group alone"));
        }
        return schema;
    }

    private static Schema<?> text(String example) {
        return new StringSchema().example(example);
    }

    private static Schema<?> resources() {
        return new ObjectSchema()
                .description("Any other key is a whole amount of a countable resource, such as gpu")
                .addProperty(Resources.MEMORY_MB, new IntegerSchema().format("int64"))
                .addProperty(
                        "memory", text("2Gi").description("Instead of memoryMb").writeOnly(true))
                .addProperty(Resources.VCORES, new NumberSchema().description("Up to three decimals"))
                .additionalProperties(new IntegerSchema().format("int64"));
    }

    private static Schema<?> command() {
        return new Schema<>()
                .addOneOfItem(new StringSchema().description("A script for the shell"))
                .addOneOfItem(new ArraySchema().items(new StringSchema()).description("A program and its arguments"));
    }

    private static Schema<?> params() {
        return new Schema<>()
                .addOneOfItem(new ObjectSchema()
                        .additionalProperties(new ArraySchema().items(new StringSchema()))
                        .description("The values of each variable: a task for each combination"))
                .addOneOfItem(new ArraySchema()
                        .items(new ObjectSchema().additionalProperties(new StringSchema()))
                        .description("A task for each row"))
                .addOneOfItem(new StringSchema().description("Rows as tab-separated lines, after a line of names"));
    }
}
