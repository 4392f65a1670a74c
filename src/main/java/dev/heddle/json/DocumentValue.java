package dev.heddle.json;

import dev.heddle.api.Durations;
import dev.heddle.api.ProblemException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** One value of a document. It knows where it was written, so every refusal names its line and key. */
public final class DocumentValue {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,400}(\\.\\d{0,400})?|\\.\\d{1,400})([eE][+-]?\\d{1,3})?");

    private final DocumentTree tree;
    private final FieldPath path;
    private final JsonNode node;

    DocumentValue(DocumentTree tree, FieldPath path, JsonNode node) {
        this.tree = tree;
        this.path = path;
        this.node = node;
    }

    /** The line on which it was written, or 0. */
    public int line() {
        return tree.lineOf(path);
    }

    public boolean isMapping() {
        return node.isObject();
    }

    public boolean isSingle() {
        return node.isString();
    }

    public boolean isEmpty() {
        return node.isNull();
    }

    /** @param wanted what belongs here, for the refusal of anything else */
    public String text(String wanted) {
        if (!isSingle()) {
            throw mustBe(wanted);
        }
        return node.stringValue();
    }

    public double number() {
        String text = text("a number").strip();
        if (!NUMBER.matcher(text).matches()) {
            throw mustBe("a number like 2 or 0.5");
        }
        return Double.parseDouble(text);
    }

    public int count() {
        String wanted = "a whole number from 0 to " + Integer.MAX_VALUE;
        double number = NUMBER.matcher(text(wanted).strip()).matches() ? number() : -1;
        if (number < 0 || number != (int) number) {
            throw mustBe(wanted);
        }
        return (int) number;
    }

    /** Also in the words of YAML 1.1, which many tools still write. */
    public boolean flag() {
        return switch (text("true or false").strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw mustBe("true or false");
        };
    }

    public Duration duration() {
        return check(() -> Durations.parse(text("a duration like 30s, 5m or 2h")));
    }

    /** The choice that is named here, in any case. */
    public <T> T oneOf(List<T> choices, Function<T, String> name) {
        String wanted = "one of " + choices.stream().map(name).collect(Collectors.joining(", "));
        String text = text(wanted).strip();
        return choices.stream()
                .filter(choice -> name.apply(choice).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> mustBe(wanted));
    }

    /** Anything but a list stands for a list of one. */
    public List<DocumentValue> items() {
        if (!node.isArray()) {
            return List.of(this);
        }
        return IntStream.range(0, node.size())
                .mapToObj(index -> new DocumentValue(tree, path.plus(index), node.get(index)))
                .toList();
    }

    /** A mapping whose keys are the writer's own. */
    public Map<String, DocumentValue> entries(String wanted) {
        if (!isMapping()) {
            throw mustBe(wanted);
        }
        Map<String, DocumentValue> entries = new LinkedHashMap<>();
        node.propertyNames().forEach(key -> entries.put(key, new DocumentValue(tree, path.plus(key), node.get(key))));
        return entries;
    }

    /** A mapping whose keys are ours. */
    public DocumentFields fields(String wanted) {
        return new DocumentFields(this, entries(wanted));
    }

    /** Builds something from this value; an {@link IllegalArgumentException} becomes a refusal of it. */
    public <T> T check(Supplier<T> builder) {
        try {
            return builder.get();
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    public ProblemException invalid(String detail) {
        return BindingErrors.at(tree, path, detail);
    }

    public ProblemException mustBe(String wanted) {
        return DocumentTree.invalid(
                tree.lineOf(path), path + " is " + BindingErrors.describe(node, path) + "; it must be " + wanted);
    }

    public ProblemException unknownField(String name, Collection<String> known) {
        return BindingErrors.unknownField(tree, path, name, known);
    }
}
