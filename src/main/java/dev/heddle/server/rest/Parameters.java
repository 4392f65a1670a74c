package dev.heddle.server.rest;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Task;
import dev.heddle.server.engine.AppIdResolver;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.converter.ConverterRegistry;

/** Parses and checks the values in paths and query strings. */
final class Parameters {
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern TIME = Pattern.compile("\\d{4}-.*");

    private Parameters() {}

    static void register(ConverterRegistry registry, AppIdResolver appIds) {
        add(registry, AppId.class, appIds::parse);
        add(registry, String.class, Function.identity());
        add(registry, AttemptId.class, AttemptId::parse);
        add(registry, ContainerId.class, ContainerId::parse);
        add(registry, NodeId.class, NodeId::parse);
        add(registry, Duration.class, Durations::parse);
        add(registry, Instant.class, Parameters::time);
        add(registry, Application.State.class, text -> state(Application.State.values(), text));
        add(registry, FinalStatus.class, text -> state(FinalStatus.values(), text));
        add(registry, Node.State.class, text -> state(Node.State.values(), text));
        add(registry, Task.State.class, text -> state(Task.State.values(), text));
    }

    static int limit(@Nullable Integer limit) {
        return limit == null ? Page.DEFAULT_LIMIT : (int) within("limit", limit, 1, Page.MAX_LIMIT);
    }

    static <T> Set<T> set(@Nullable Set<T> values) {
        return values == null
                ? Set.of()
                : values.stream().filter(Objects::nonNull).collect(Collectors.toSet());
    }

    static long within(String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw ProblemException.invalid(name + " is " + value + "; it must be from " + min + " to " + max);
        }
        return value;
    }

    /** An empty value counts as none, as forms and scripts often send one. */
    @SuppressWarnings("NullAway") // A Converter may return null, which it says in generics that NullAway does not read.
    private static <T> void add(ConverterRegistry registry, Class<T> type, Function<String, T> parser) {
        registry.addConverter(String.class, type, text -> text.isEmpty() ? null : parser.apply(text));
    }

    private static Instant time(String text) {
        String mistake = "\"" + text + "\" is not a time; write it like 2030-01-31T09:00:00Z or 2030-01-31";
        if (!TIME.matcher(text).matches()) {
            throw new IllegalArgumentException(mistake);
        }
        try {
            return DATE.matcher(text).matches()
                    ? LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant()
                    : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(mistake);
        }
    }

    private static <E extends Enum<E>> E state(E[] all, String text) {
        List<E> known = Arrays.stream(all)
                .filter(state -> !state.name().equals("UNKNOWN"))
                .toList();
        return known.stream()
                .filter(state -> state.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("\"" + text + "\" is not one of " + known));
    }
}
