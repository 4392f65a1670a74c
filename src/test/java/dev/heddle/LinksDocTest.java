package dev.heddle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksDocTest {
    private static final Path README = Path.of("README.md");
    private static final Pattern FENCED = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern CODE_SPAN = Pattern.compile("`[^`]*`");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)]+)\\)");
    private static final Pattern MENTION = Pattern.compile("\\bdocs/[\\w-]+\\.md(#[\\w-]+)?");

    @Test
    void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages("README.md", "docs", "examples", "bench")) {
            broken.addAll(brokenOf(page, page.resolveSibling("."), links(page)));
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void everyPageThatTheSourcesMentionExists() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path file : files("src", "bench", "helm", "deploy", "examples", ".ci", "Dockerfile", "heddle")) {
            String text = Files.readString(file, StandardCharsets.ISO_8859_1);
            broken.addAll(brokenOf(file, Path.of("."), found(MENTION, 0, text)));
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        assertThat(links(README).stream().map(Path::of)).containsAll(pages("docs"));
    }

    @Test
    void aMissingFileOrHeadingIsFoundAndCodeIsPassedOver(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("a.md"), """
                # A task's `state`
                ## Twice
                ## Twice
                [good](#a-tasks-state) [good](a.md#twice-1) [outside](https://example.org/b.md) `[code](b.md)`
                [no file](b.md) [no heading](a.md#twice-2) [only a comment](#comment)
                ```sh
                # comment
                ```
                """);

        assertThat(brokenOf(page, folder, links(page)))
                .containsExactly(page + ": b.md", page + ": a.md#twice-2", page + ": #comment");
    }

    private static List<String> brokenOf(Path source, Path folder, List<String> links) throws IOException {
        List<String> broken = new ArrayList<>();
        for (String link : links) {
            String[] parts = link.split("#", 2);
            Path target = parts[0].isEmpty() ? source : folder.resolve(parts[0]);
            if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
                broken.add(source + ": " + link);
            }
        }
        return broken;
    }

    private static List<String> links(Path page) throws IOException {
        return found(RELATIVE_LINK, 1, CODE_SPAN.matcher(prose(page)).replaceAll(""));
    }

    /** As GitHub makes them. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (String heading : found(HEADING, 1, prose(page))) {
            String plain =
                    heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
            String anchor = plain;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = plain + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String prose(Path page) throws IOException {
        return FENCED.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> found(Pattern pattern, int group, String text) {
        return pattern.matcher(text).results().map(match -> match.group(group)).toList();
    }

    private static List<Path> pages(String... roots) throws IOException {
        return files(roots).stream()
                .filter(file -> file.toString().endsWith(".md"))
                .toList();
    }

    private static List<Path> files(String... roots) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String root : roots) {
            try (Stream<Path> tree = Files.walk(Path.of(root))) {
                tree.filter(Files::isRegularFile).forEach(files::add);
            }
        }
        return files;
    }
}
