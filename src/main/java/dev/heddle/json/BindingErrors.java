package dev.heddle.json;

import dev.heddle.api.ProblemException;
import dev.heddle.api.Redaction;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.exc.ValueInstantiationException;

/** Turns Jackson's failure to bind a value into a message that names the document's field, and no Java class. */
final class BindingErrors {
    private BindingErrors() {}

    static RuntimeException forDocument(JacksonException failure, DocumentTree tree) {
        FieldPath path = FieldPath.of(failure);
        if (failure instanceof UnrecognizedPropertyException unknown) {
            Class<?> type = unknown.getReferringClass();
            return TypeDescriptions.hasFields(type)
                    ? unknownField(tree, path.parent(), unknown.getPropertyName(), TypeDescriptions.fields(type))
                    : mismatch(tree, path.parent(), type);
        }
        // A record is built before its unknown fields are looked at, so "comand" first fails as a missing command.
        if (failure instanceof ValueInstantiationException refused
                && TypeDescriptions.hasFields(refused.getType().getRawClass())) {
            List<String> known = TypeDescriptions.fields(refused.getType().getRawClass());
            for (String name : path.find(tree.root()).propertyNames()) {
                if (!known.contains(name)) {
                    return unknownField(tree, path, name, known);
                }
            }
        }
        return forMessage(failure, tree);
    }

    static RuntimeException forMessage(JacksonException failure, DocumentTree tree) {
        FieldPath path = FieldPath.of(failure);
        if (failure instanceof InvalidDefinitionException) {
            // The fault is in a class of ours, not in the input.
            return failure;
        } else if (failure instanceof MismatchedInputException mismatch) {
            return mismatch(tree, path, TypeDescriptions.wanted(mismatch));
        } else if (failure instanceof InputCoercionException overflow) {
            return mismatch(tree, path, overflow.getTargetType());
        } else if (failure instanceof ValueInstantiationException refused
                && !TypeDescriptions.accepts(refused.getType().getRawClass(), path.find(tree.root()))) {
            return mismatch(tree, path, refused.getType().getRawClass());
        } else if (failure.getCause() instanceof IllegalArgumentException
                || failure.getCause() instanceof ProblemException) {
            return at(tree, path, String.valueOf(failure.getCause().getMessage()));
        }
        return at(tree, path, "a required field is missing, or a value cannot be read");
    }

    static ProblemException at(DocumentTree tree, FieldPath path, String detail) {
        return DocumentTree.invalid(tree.lineOf(path), path.isRoot() ? detail : path + ": " + detail);
    }

    private static ProblemException mismatch(DocumentTree tree, FieldPath path, @Nullable Class<?> wanted) {
        JsonNode value = path.find(tree.root());
        String advice = wanted == null
                ? ", which does not fit there"
                : "; it must be " + TypeDescriptions.describe(wanted, value);
        return DocumentTree.invalid(tree.lineOf(path), path + " is " + describe(value, path) + advice);
    }

    static String describe(JsonNode value, FieldPath path) {
        if (value.isContainer()) {
            return value.isArray() ? "a list" : "a mapping";
        } else if (value.isNull() || value.isMissingNode()) {
            return "empty";
        }
        // A whole document that reads as one string may be any file, with any secret in it.
        return path.isSecret() || path.isRoot() ? "a single value" : '"' + Redaction.excerpt(value.asString()) + '"';
    }

    static ProblemException unknownField(DocumentTree tree, FieldPath owner, String name, Collection<String> known) {
        String advice = SpellingSuggestions.nearest(name, known)
                .map(meant -> "did you mean \"" + meant + "\"?")
                .orElseGet(() -> "the fields are " + String.join(", ", known));
        String detail = "unknown field \"" + Redaction.excerpt(name) + "\"; " + advice;
        return DocumentTree.invalid(tree.lineOf(owner.plus(name)), owner.isRoot() ? detail : owner + ": " + detail);
    }
}
