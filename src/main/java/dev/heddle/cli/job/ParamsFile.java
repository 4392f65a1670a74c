package dev.heddle.cli.job;

import dev.heddle.api.Params;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.json.Encoding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Reads a CSV file of parameters as spreadsheets save it. A name has no comma, semicolon or tab, so the line of names
 * shows which of them separates the columns. Empty rows and empty columns without a name are passed over.
 */
final class ParamsFile {
    /** Excel's way to name the separator. */
    private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=.\"?(?=[\r\n])");

    private static final Pattern FIRST_SEPARATOR = Pattern.compile("[\\s,;|\"]*+[^,;\t|\r\n]*+([,;\t|])( ?)");

    /** Quotes, or UTF-16, can make a file larger than the table that it holds. */
    private static final int MAX_FILE_BYTES = 32 << 20;

    /** By column. */
    private final Map<Integer, String> names = new LinkedHashMap<>();

    private final List<List<String>> rows = new ArrayList<>();
    private int width;

    private ParamsFile() {}

    static Params read(String file) {
        return parse(InputFile.label(file), InputFile.read(file, MAX_FILE_BYTES));
    }

    /** Throws an {@link IllegalArgumentException} that names the file and the line. */
    static Params parse(String file, byte[] bytes) {
        try {
            ParamsFile table = new ParamsFile();
            table.addAll(Encoding.decode(bytes));
            if (table.rows.isEmpty()) {
                throw new IllegalArgumentException("it needs a line of variable names, and a line for each task");
            }
            return Params.table(List.copyOf(table.names.values()), table.rows);
        } catch (ProblemException | IllegalArgumentException | IOException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    private void addAll(String whole) throws IOException {
        Matcher named = SEPARATOR_LINE.matcher(whole);
        String text = named.lookingAt() ? whole.substring(named.end()) : whole;
        Matcher separator = FIRST_SEPARATOR.matcher(text);
        boolean found = separator.lookingAt();
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(found ? separator.group(1) : ",")
                // Spaces are part of a value, unless the names too were typed with spaces between them.
                .setIgnoreSurroundingSpaces(found && !separator.group(2).isEmpty())
                .get();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            Iterator<CSVRecord> records = parser.iterator();
            for (long line = 1; ; line = parser.getCurrentLineNumber() + 1) {
                try {
                    if (!records.hasNext()) {
                        return;
                    }
                    add(records.next().toList());
                } catch (UncheckedIOException e) {
                    throw new IllegalArgumentException(
                            "line " + line + ": a value that starts with a quote must end with one, and have any"
                                    + " inside it doubled",
                            e);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException("line " + line + ": " + e.getMessage(), e);
                }
            }
        }
    }

    private void add(List<String> cells) {
        if (cells.stream().allMatch(String::isBlank)) {
            return;
        }
        if (names.isEmpty()) {
            addNames(cells);
            return;
        }
        List<String> values = new ArrayList<>(names.size());
        for (int column = 0; column < cells.size(); column++) {
            if (names.containsKey(column)) {
                values.add(cells.get(column));
            } else if (!cells.get(column).isBlank()) {
                throw new IllegalArgumentException("column " + (column + 1) + " has a value but no name; the names are "
                        + String.join(", ", names.values())
                        + (column < width
                                ? ". The first line must name every variable"
                                : ". Put a value that contains the separator in quotes"));
            }
        }
        if (values.size() < names.size()) {
            throw new IllegalArgumentException("it has values for " + values.size() + " of the " + names.size()
                    + " names " + String.join(", ", names.values()));
        }
        rows.add(values);
    }

    private void addNames(List<String> cells) {
        width = cells.size();
        for (int column = 0; column < cells.size(); column++) {
            String name = cells.get(column).strip();
            if (!name.isEmpty()) {
                try {
                    Params.checkName(name);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(e.getMessage() + ". The first line must name the variables", e);
                }
                names.put(column, name);
            }
        }
    }
}
