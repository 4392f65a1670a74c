package dev.heddle.cli.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ProblemException;
import dev.heddle.site.XmlElement;
import dev.heddle.site.XmlReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One of Hadoop's {@code *-site.xml} files. What is not set here stays as it was, comments and includes too. */
final class SiteFile {
    private final XmlElement document;
    private final XmlElement root;
    private final Map<String, String> changes = new LinkedHashMap<>();

    private SiteFile(String name, byte[] bytes) {
        try {
            document = XmlReader.readVerbatim(bytes);
        } catch (ProblemException e) {
            throw new IllegalArgumentException(name + " cannot be read as XML: " + e.getMessage(), e);
        }
        root = document.children().stream()
                .filter(child -> child.name().equals("configuration"))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException(name + " is not a Hadoop site: its root is not <configuration>"));
    }

    static SiteFile empty() {
        return new SiteFile("a new site", "<configuration>\n</configuration>".getBytes(UTF_8));
    }

    static SiteFile read(Path file) throws IOException {
        return new SiteFile(file.toString(), Files.readAllBytes(file));
    }

    /** A new value goes last, where it also wins over an included file's. */
    void set(String name, String value) {
        if (!valueOf(name).equals(value)) {
            changes.put(name, value);
        }
    }

    void addToList(String name, String entry) {
        String list = valueOf(name);
        if (!List.of(list.split("\\s*,\\s*")).contains(entry)) {
            set(name, list.isEmpty() ? entry : list + "," + entry);
        }
    }

    /** Adds the entry, and removes the others that match. */
    void replaceInList(String name, Predicate<String> outdated, String entry) {
        List<String> entries = List.of(valueOf(name).split("\\s*,\\s*"));
        List<String> kept = entries.stream()
                .filter(each -> each.equals(entry) || !outdated.test(each))
                .toList();
        if (kept.size() < entries.size()) {
            set(name, String.join(",", kept));
        }
        addToList(name, entry);
    }

    boolean has(String name) {
        return !valueOf(name).isEmpty();
    }

    boolean isChanged() {
        return !changes.isEmpty();
    }

    byte[] bytes() {
        StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        for (XmlElement child : document.children()) {
            write(child, xml);
            xml.append('\n');
        }
        return xml.toString().getBytes(UTF_8);
    }

    @SuppressWarnings("ReferenceEquality") // A nested <configuration> is not the root.
    private void write(XmlElement element, StringBuilder xml) {
        if (element.name().equals(XmlElement.TEXT)) {
            xml.append(XmlElement.escaped(element.text()));
        } else if (element.name().equals(XmlElement.MARKUP)) {
            xml.append(element.text());
        } else if (!changes.containsKey(propertyName(element))) {
            xml.append('<').append(element.name());
            element.attributes()
                    .forEach((name, value) -> xml.append(" " + name + "=\""
                            + XmlElement.escaped(value)
                                    .replace("\"", "&quot;")
                                    .replace("\n", "&#10;")
                                    .replace("\t", "&#9;")
                            + '"'));
            xml.append('>');
            element.children().forEach(child -> write(child, xml));
            if (element == root) {
                changes.forEach((name, value) -> xml.append("  <property><name>" + name + "</name><value>"
                        + XmlElement.escaped(value) + "</value></property>\n"));
            }
            xml.append("</").append(element.name()).append('>');
        }
    }

    private String valueOf(String name) {
        return changes.getOrDefault(
                name,
                within(root)
                        .filter(element -> propertyName(element).equals(name))
                        .map(property -> property.field("value").strip())
                        .reduce("", (earlier, later) -> later));
    }

    private static Stream<XmlElement> within(XmlElement element) {
        return Stream.concat(Stream.of(element), element.children().stream().flatMap(SiteFile::within));
    }

    /** Empty for anything but a property. */
    private static String propertyName(XmlElement element) {
        return element.name().equals("property") ? element.field("name").strip() : "";
    }
}
