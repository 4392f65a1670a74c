package dev.heddle.server.yarnrest;

import dev.heddle.api.ProblemException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's parameters. An empty one counts as none; a list may be repeated, or joined by commas, or both. */
record YarnQueryParameters(Map<String, String[]> parameters) {
    static YarnQueryParameters of(HttpServletRequest request) {
        return new YarnQueryParameters(request.getParameterMap());
    }

    @Nullable
    String text(String name) {
        return given(name).findFirst().orElse(null);
    }

    List<String> list(String name) {
        return given(name)
                .flatMap(value -> Arrays.stream(value.split(",")))
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
    }

    Set<String> lowerCased(String name) {
        return list(name).stream().map(value -> value.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    <E extends Enum<E>> Set<E> constants(Class<E> type, String name) {
        Set<E> constants = EnumSet.noneOf(type);
        list(name).forEach(value -> constants.add(constant(type, name, value)));
        return constants;
    }

    long number(String name, long least, long otherwise) {
        String text = text(name);
        try {
            long number = text == null ? otherwise : Long.parseLong(text.strip());
            if (number < least) {
                throw ProblemException.invalid(name + " is " + number + "; it must be " + least + " or more");
            }
            return number;
        } catch (NumberFormatException e) {
            throw ProblemException.invalid(name + " is \"" + text + "\"; it must be a whole number");
        }
    }

    static <E extends Enum<E>> E constant(Class<E> type, String name, String text) {
        Set<E> all = EnumSet.allOf(type);
        return all.stream()
                .filter(each -> each.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> ProblemException.invalid(name + " is \"" + text + "\"; it must be one of " + all));
    }

    /** As {@link ProblemException#checked}, for values that YARN refuses with an {@link IllegalArgumentException}. */
    static <T> T argument(Supplier<T> reading) {
        try {
            return ProblemException.checked(reading);
        } catch (ProblemException e) {
            throw new ProblemException(
                    400, RemoteExceptions.ILLEGAL_ARGUMENT, e.problem().detail());
        }
    }

    private Stream<String> given(String name) {
        return Stream.ofNullable(parameters.get(name)).flatMap(Arrays::stream).filter(value -> !value.isBlank());
    }
}
