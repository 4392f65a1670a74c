package dev.heddle.json;

import dev.heddle.api.ProblemException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads what people write, in JSON or YAML. It is lenient about form and strict about meaning: a single value stands
 * for a list of one, but an unknown field is refused. Every method throws a 400 {@link ProblemException} for a document
 * that it cannot use.
 */
public final class Documents {
    public static final int MAX_BYTES = 8 << 20;
    public static final int MAX_VALUES = DocumentTree.MAX_VALUES;

    /** YAML's flow style also starts with a brace, but seldom quotes its first key. */
    private static final Pattern JSON_START = Pattern.compile("[\\s\\[]*+\\{\\s*+[\"}]");

    private static final JsonMapper MAPPER = Mappers.builder()
            .enable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .build();

    private Documents() {}

    /** Every scalar is bound as it was written: only its field can tell whether {@code 1.10} is a number or a version. */
    public static <T> T read(byte[] body, Class<T> type) {
        DocumentTree tree = parse(body);
        try {
            return MAPPER.treeToValue(tree.root(), type);
        } catch (JacksonException e) {
            throw BindingErrors.forDocument(e, tree);
        }
    }

    /** The document for reading value by value, where its shape is not that of a record. */
    public static DocumentValue open(byte[] body) {
        DocumentTree tree = parse(body);
        return new DocumentValue(tree, FieldPath.ROOT, tree.root());
    }

    /** Empty for a document that has nothing but comments. */
    public static Optional<DocumentValue> openUnlessEmpty(byte[] body) {
        try {
            return Optional.of(open(body));
        } catch (ProblemException e) {
            if (Objects.equals(e.getMessage(), DocumentTree.empty().getMessage())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public static boolean isJson(String text) {
        return JSON_START.matcher(text).lookingAt();
    }

    private static DocumentTree parse(byte[] body) {
        if (body.length > MAX_BYTES) {
            throw ProblemException.invalid("the document has " + body.length + " bytes; the limit is 8 MiB");
        }
        String text = Encoding.decode(body);
        return isJson(text) ? JsonTree.parse(text) : YamlTree.parse(text);
    }
}
