package dev.heddle.cli.terminal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rows as aligned columns. Every cell is cleaned and bounded, since it may hold anyone's text. */
public final class Table<T> {
    private static final int MAX_CELL_WIDTH = 60;
    private static final int MAX_LAST_CELL_WIDTH = 200;
    private static final int GAP = 2;

    /** What a row shows in one column; null shows as a dash. */
    public interface Cell<T> {
        @Nullable
        Object of(T row);
    }

    private record Column<T>(String heading, Cell<T> cell, boolean flushRight) {}

    private final List<Column<T>> columns = new ArrayList<>();
    private ToIntFunction<T> depth = row -> 0;
    private boolean lastIsOptional;

    /** Indents the first column, to show a tree. */
    public Table<T> indentedBy(ToIntFunction<T> depth) {
        this.depth = depth;
        return this;
    }

    public Table<T> column(String heading, Cell<T> cell) {
        columns.add(new Column<>(heading, cell, false));
        return this;
    }

    /** A column that is set flush right, so that its digits line up. */
    public Table<T> figures(String heading, Cell<T> cell) {
        columns.add(new Column<>(heading, cell, true));
        return this;
    }

    /** A last column that is left out unless some row has text for it. */
    public Table<T> columnIfAny(String heading, Cell<T> cell) {
        lastIsOptional = true;
        return column(heading, cell);
    }

    public String render(List<T> rows) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(columns.stream().map(Column::heading).toList());
        rows.forEach(row -> lines.add(cellsOf(row)));
        boolean blank = lastIsOptional
                && lines.stream()
                        .skip(1)
                        .allMatch(cells -> cells.get(cells.size() - 1).equals("-"));
        int[] widths = new int[columns.size() - (blank ? 1 : 0)];
        for (List<String> cells : lines) {
            Arrays.setAll(widths, i -> Math.max(widths[i], TextFormat.width(cells.get(i))));
        }
        return lines.stream().map(cells -> align(cells, widths)).collect(Collectors.joining("\n"));
    }

    private List<String> cellsOf(T row) {
        List<String> cells = new ArrayList<>();
        for (Column<T> column : columns) {
            int width = cells.size() == columns.size() - 1 ? MAX_LAST_CELL_WIDTH : MAX_CELL_WIDTH;
            String text = TextFormat.cut(Objects.toString(column.cell.of(row), ""), width);
            cells.add(text.isEmpty() ? "-" : text);
        }
        cells.set(0, " ".repeat(GAP * depth.applyAsInt(row)) + cells.get(0));
        return cells;
    }

    private String align(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < widths.length; i++) {
            String padding = " ".repeat(widths[i] - TextFormat.width(cells.get(i)));
            line.append(columns.get(i).flushRight ? padding + cells.get(i) : cells.get(i) + padding)
                    .append(" ".repeat(GAP));
        }
        return line.toString().stripTrailing();
    }
}
