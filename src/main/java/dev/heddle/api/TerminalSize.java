package dev.heddle.api;

/** A terminal's size in characters. */
public record TerminalSize(int rows, int columns) {
    public static final TerminalSize DEFAULT = new TerminalSize(24, 80);

    public TerminalSize {
        Checks.range("rows", rows, 1, 65_535);
        Checks.range("columns", columns, 1, 65_535);
    }
}
