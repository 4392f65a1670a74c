package dev.heddle.bench.versus;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The figures of one system on one work, a value a round. */
final class Rounds {
    private final Map<Figure, List<Double>> values = new EnumMap<>(Figure.class);

    void add(Figure figure, double value) {
        values.computeIfAbsent(figure, unseen -> new ArrayList<>()).add(value);
    }

    List<Double> of(Figure figure) {
        return values.getOrDefault(figure, List.of());
    }

    /** NaN if there are none. */
    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        int size = sorted.size();
        return size == 0 ? Double.NaN : (sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2;
    }
}
