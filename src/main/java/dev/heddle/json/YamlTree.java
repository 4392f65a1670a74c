package dev.heddle.json;

import dev.heddle.api.Redaction;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parses YAML into a {@link DocumentTree}. It works on the parser's events, so that the bounds hold before any memory is spent,
 * and counts an alias as all the values that it expands to.
 */
final class YamlTree {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final String STRING_TAG = "tag:yaml.org,2002:str";
    private static final String MERGE_KEY = "<<";

    private final Parser in;
    private final IdentityHashMap<JsonNode, Integer> lines = new IdentityHashMap<>();
    private final Map<String, JsonNode> anchors = new HashMap<>();
    private int values;
    private long chars;

    private YamlTree(Parser in) {
        this.in = in;
    }

    static DocumentTree parse(String text) {
        // With a buffer shorter than a scalar, the reader's time grows with the square of the scalar's length.
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Documents.MAX_BYTES)
                .setBufferSize(text.length() + 2)
                .build();
        StreamReader reader = new StreamReader(settings, text);
        try {
            return new YamlTree(new ParserImpl(settings, reader)).stream();
        } catch (YamlEngineException e) {
            throw YamlSyntax.explain(e, text);
        } catch (NumberFormatException e) {
            // The scanner lets this out for an escape that is cut off by the end of the text, or is too large.
            throw DocumentTree.invalid(
                    reader.getLine() + 1, "a backslash starts an escape that is no character; fix or double it");
        }
    }

    /** Empty documents, as a closing {@code ---} makes, are passed over. */
    private DocumentTree stream() {
        JsonNode root = JsonNodeFactory.instance.nullNode();
        in.next();
        while (!in.checkEvent(Event.ID.StreamEnd)) {
            int line = line(in.next());
            JsonNode document = value(FieldPath.ROOT, line);
            in.next();
            if (!document.isNull() && !root.isNull()) {
                throw DocumentTree.invalid(line, "a second YAML document starts here; put each in a file of its own");
            }
            root = document.isNull() ? root : document;
        }
        return new DocumentTree(root, lines);
    }

    private JsonNode value(FieldPath path, int line) {
        NodeEvent event = (NodeEvent) in.next();
        if (event instanceof AliasEvent alias) {
            return aliased(alias.getAlias().getValue(), path, line(event));
        }
        JsonNode node;
        if (event instanceof ScalarEvent scalar) {
            node = scalar(scalar, path);
        } else if (path.steps().size() >= DocumentTree.MAX_DEPTH) {
            throw DocumentTree.tooDeep(line);
        } else {
            node = event.getEventId() == Event.ID.MappingStart ? mapping(path) : sequence(path);
        }
        charge(node.isString() ? node.stringValue() : "", line);
        event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), node));
        if (!node.isNull()) {
            lines.put(node, line);
        }
        return node;
    }

    private static JsonNode scalar(ScalarEvent event, FieldPath path) {
        // Read as a tag, the ! of `command: ! grep x` would vanish and turn the command's meaning round.
        if (event.getTag().filter(tag -> !tag.equals(STRING_TAG)).isPresent()) {
            throw DocumentTree.invalid(
                    line(event), path + " starts with !, which YAML reads as a tag; put the value in quotes");
        }
        boolean isNull = event.isPlain() && event.getTag().isEmpty() && NULLS.contains(event.getValue());
        return isNull ? JsonNodeFactory.instance.nullNode() : DocumentTree.scalar(event.getValue());
    }

    private JsonNode sequence(FieldPath path) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        while (!in.checkEvent(Event.ID.SequenceEnd)) {
            array.add(value(path.plus(array.size()), line(in.peekEvent())));
        }
        in.next();
        return array;
    }

    private JsonNode mapping(FieldPath path) {
        ObjectNode own = JsonNodeFactory.instance.objectNode();
        ObjectNode merged = JsonNodeFactory.instance.objectNode();
        while (!in.checkEvent(Event.ID.MappingEnd)) {
            Event event = in.next();
            int line = line(event);
            if (!(event instanceof ScalarEvent key)) {
                throw DocumentTree.invalid(
                        line, path + " has a key that is not a name; put a value that starts with { in quotes");
            }
            String name = key.getValue();
            charge(name, line);
            if (own.has(name)) {
                throw DocumentTree.repeated(line, path.plus(name));
            }
            JsonNode value = value(path.plus(name), line);
            if (key.isPlain() && name.equals(MERGE_KEY)) {
                merge(value, merged, line);
            } else {
                own.set(name, value);
            }
        }
        in.next();
        return merged.setAll(own);
    }

    /** Of several merged mappings, the first wins. */
    private static void merge(JsonNode sources, ObjectNode into, int line) {
        for (JsonNode source : sources.isArray() ? sources : Set.of(sources)) {
            if (!source.isObject()) {
                throw DocumentTree.invalid(line, "<< merges only mappings; write it like <<: *defaults");
            }
            source.properties().forEach(field -> into.putIfAbsent(field.getKey(), field.getValue()));
        }
    }

    private JsonNode aliased(String name, FieldPath path, int line) {
        JsonNode node = anchors.get(name);
        if (node == null) {
            String alias = path.isSecret() ? "an alias" : "the alias *" + Redaction.excerpt(name);
            throw DocumentTree.invalid(
                    line,
                    path + " is " + alias
                            + ", but no anchor of that name ends before it; if it is text, put it in quotes");
        }
        chargeAgain(node, path.steps().size(), line);
        return node;
    }

    private void chargeAgain(JsonNode node, int depth, int line) {
        if (node.isContainer() && depth >= DocumentTree.MAX_DEPTH) {
            throw DocumentTree.tooDeep(line);
        }
        charge(node.isString() ? node.stringValue() : "", line);
        node.propertyNames().forEach(name -> charge(name, line));
        node.forEach(child -> chargeAgain(child, depth + 1, line));
    }

    private void charge(String text, int line) {
        chars += text.length();
        if (++values > DocumentTree.MAX_VALUES) {
            throw DocumentTree.tooMany(line);
        }
        if (chars > Documents.MAX_BYTES) {
            throw DocumentTree.invalid(line, "with its aliases written out, the document is over 8 MiB; split it");
        }
    }

    private static int line(Event event) {
        return event.getStartMark().map(mark -> mark.getLine() + 1).orElse(0);
    }
}
