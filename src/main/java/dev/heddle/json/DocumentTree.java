package dev.heddle.json;

import dev.heddle.api.ProblemException;
import java.util.IdentityHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** A parsed document, and the line on which each of its values was written. */
record DocumentTree(JsonNode root, IdentityHashMap<JsonNode, Integer> lines) {
    static final int MAX_DEPTH = 64;
    /** A value takes a hundred times more memory as a node than it may as text. */
    static final int MAX_VALUES = 500_000;

    DocumentTree {
        if (root.isNull() || root.isMissingNode()) {
            throw empty();
        }
    }

    /** Never a shared instance, since lines are kept by identity. */
    static JsonNode scalar(String text) {
        return new StringNode(text);
    }

    /** The line of the last value on the path that has one, or 0. */
    int lineOf(FieldPath path) {
        int line = 0;
        for (JsonNode node : path.walk(root)) {
            line = lines.getOrDefault(node, line);
        }
        return line;
    }

    static ProblemException empty() {
        return ProblemException.invalid("the document is empty");
    }

    static ProblemException tooDeep(int line) {
        return invalid(line, "values are nested more than " + MAX_DEPTH + " deep");
    }

    static ProblemException tooMany(int line) {
        return invalid(line, "the document has more than " + MAX_VALUES + " values; split it");
    }

    static ProblemException repeated(int line, FieldPath path) {
        return invalid(line, path + " is given twice; keep one");
    }

    static ProblemException invalid(int line, String detail) {
        return ProblemException.invalid(line > 0 ? "line " + line + ": " + detail : detail);
    }
}
