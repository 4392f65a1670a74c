package dev.heddle.agent.localize.unpack;

import static dev.heddle.agent.Packed.file;
import static dev.heddle.agent.Packed.gzip;
import static dev.heddle.agent.Packed.hardLink;
import static dev.heddle.agent.Packed.link;
import static dev.heddle.agent.Packed.longName;
import static dev.heddle.agent.Packed.program;
import static dev.heddle.agent.Packed.tar;
import static dev.heddle.agent.Packed.zip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.Packed.Item;
import dev.heddle.agent.disk.FileNames;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class ArchivesTest {
    private static final ArchiveLimits LIMITS = new ArchiveLimits(1 << 20, 20);
    private static final Item[] TREE = {
        program("bin/run", "echo"), file("lib/é $(x)\n.txt", "words ".repeat(500)), link("bin/lib", "../lib")
    };

    @TempDir
    Path folder;

    private int count;

    @Test
    void aPatternThatWouldNeverFinishIsRefused() throws IOException {
        Path jar = Files.write(folder.resolve("jar"), zip(false, file("a".repeat(100), "")));

        assertThatThrownBy(() -> Archives.unpackBeside(
                        jar, "jar", ".*".repeat(20) + "b", folder.resolve("out"), LIMITS, () -> {}))
                .hasMessageContaining("takes too long to match");
    }

    @Test
    void everyFormatKeepsNamesLinksAndTheExecutableBit() throws IOException {
        ByteArrayOutputStream script = new ByteArrayOutputStream();
        script.writeBytes("#!/bin/sh\nexec java -jar $0\n".getBytes(UTF_8));
        script.writeBytes(zip(false, TREE));
        for (byte[] archive :
                List.of(tar(TREE), gzip(tar(TREE)), zip(false, TREE), zip(true, TREE), script.toByteArray())) {
            Path out = unpack(archive);
            Path text = FileNames.resolve(out, List.of("bin", "lib", "é $(x)\n.txt"));

            assertThat(Files.readString(text)).isEqualTo(TREE[1].content());
            assertThat(Files.isExecutable(text)).isFalse();
            assertThat(out.resolve("bin/lib")).isSymbolicLink();
            assertThat((int) Files.getAttribute(out.resolve("bin/run"), "unix:mode") & 0xfff)
                    .isEqualTo(0b111_000_000);
        }
    }

    @Test
    void aHardLinkInsideIsKept() throws IOException {
        assertThat(unpack(tar(file("a", "one"), hardLink("b/c", "./a"))).resolve("b/c"))
                .hasContent("one");
    }

    @Test
    void nothingIsWrittenOutside() throws IOException {
        Path victim = Files.writeString(folder.resolve("victim"), "mine");
        for (byte[] archive : List.of(
                tar(file("../victim", "x")),
                zip(false, file("a/../../victim", "x")),
                tar(file(victim.toString(), "x")),
                tar(link("l", folder.toString()), file("l/victim", "x")),
                zip(false, link("l", ".."), file("l/victim", "x")),
                tar(link("up", ".."), file("up/victim", "x")),
                tar(hardLink("h", "../victim")),
                tar(link("up", ".."), hardLink("h", "up/victim")))) {
            assertThatThrownBy(() -> unpack(archive)).hasMessageContaining("outside");
        }
        assertThat(unpack(tar(link("l", "../victim"), file("l", "x"))).resolve("l"))
                .hasContent("x");
        assertThat(victim).hasContent("mine");
    }

    @Test
    void aLinkIsKeptWhereverItLeads() throws IOException {
        for (String target : List.of("/usr/bin/python3", "../../victim", "l", "nowhere", "/")) {
            for (byte[] archive : List.of(
                    tar(link("l", target)),
                    zip(false, link("l", target)),
                    tar(link("first", target), hardLink("l", "first")))) {
                assertThat(Files.readSymbolicLink(unpack(archive).resolve("l"))).hasToString(target);
            }
        }
    }

    @Test
    void namesThatAreNotUtf8DoNotReplaceEachOther() throws IOException {
        ByteArrayOutputStream zip = new ByteArrayOutputStream();
        ByteArrayOutputStream tar = new ByteArrayOutputStream();
        try (ZipOutputStream zipped = new ZipOutputStream(zip, Charset.forName("IBM437"));
                TarArchiveOutputStream tarred = new TarArchiveOutputStream(tar, "ISO-8859-1")) {
            for (String name : List.of("é", "ü")) {
                zipped.putNextEntry(new ZipEntry(name));
                tarred.putArchiveEntry(new TarArchiveEntry(name));
                tarred.closeArchiveEntry();
            }
        }
        Path out = unpack(zip.toByteArray());

        assertThat(Stream.of("é", "ü")).allMatch(name -> Files.exists(FileNames.resolve(out, List.of(name))));
        assertThatThrownBy(() -> unpack(tar.toByteArray())).hasMessageContaining("not UTF-8");
        assertThat(unpack(tar(file("why?/" + "é".repeat(90) + "?", "x"))).resolve("why?"))
                .isNotEmptyDirectory();
    }

    @Test
    void aBackslashSeparatesFoldersOnlyInAZipFromWindows() throws IOException {
        Path windows = unpack(zipOf(0, "src\\", "src\\lib\\a.py", "empty\\", "x/b\\c"));
        Path unix = unpack(zipOf(0644, "a\\b"));

        assertThat(windows.resolve("src/lib/a.py")).isRegularFile();
        assertThat(windows.resolve("empty")).isEmptyDirectory();
        assertThat(windows.resolve("x/b\\c")).isRegularFile();
        assertThat(unix.resolve("a\\b")).isRegularFile();
        assertThatThrownBy(() -> unpack(zipOf(0, "..\\up"))).hasMessageContaining("points outside its folder");
    }

    @Test
    void aTruncatedArchiveIsCorrupt() throws IOException {
        byte[] tar = tar(TREE);
        List<byte[]> cut =
                new ArrayList<>(List.of(new byte[0], "<html>".getBytes(UTF_8), gzip("text".getBytes(UTF_8))));
        IntStream.of(600, 1024, 1100, 2000).forEach(length -> cut.add(Arrays.copyOf(tar, length)));
        for (byte[] whole : List.of(gzip(tar), zip(false, TREE))) {
            cut.add(Arrays.copyOf(whole, whole.length / 2));
            cut.add(Arrays.copyOf(whole, whole.length - 3));
        }
        for (byte[] archive : cut) {
            assertThatThrownBy(() -> unpack(archive)).hasMessageContaining("corrupt");
        }
    }

    /** The conversion runs in this process, to save starting a JVM for each byte. */
    @Test
    void aChangedByteOfAZipIsRefusedOrLeavesItsContentAsItWas() throws IOException {
        byte[] whole = zip(true, file("a", TREE[1].content()), file("b", TREE[1].content()));
        int refused = 0;
        for (int at = 0; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= (byte) 0x91;
            ByteArrayOutputStream tar = new ByteArrayOutputStream();
            try (FileChannel zip = FileChannel.open(Files.write(folder.resolve("zip"), damaged))) {
                ZipToTar.convert(zip, null, Long.MAX_VALUE, tar);
            } catch (IOException | RuntimeException e) {
                refused++;
                continue;
            }
            try (Stream<Path> files = Files.list(unpack(tar.toByteArray()))) {
                assertThat(files).hasSize(2).allSatisfy(file -> assertThat(file).hasContent(TREE[1].content()));
            }
        }
        assertThat(refused).isGreaterThan(50);
    }

    @Test
    void aJarWithAHundredThousandEntriesIsRead() throws IOException {
        Path jar = folder.resolve("jar");
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (int i = 0; i < 100_000; i++) {
                zip.putNextEntry(new ZipEntry("é" + i));
            }
        }

        Archives.unpackBeside(jar, "jar", "é99999", folder.resolve("out"), new ArchiveLimits(1 << 30, 20), () -> {});

        assertThat(FileNames.resolve(folder.resolve("out"), List.of("é99999"))).isEmptyFile();
    }

    @Test
    void onlyAZipThatIsLargeInSomeWayStartsAProcess() throws IOException {
        Item[] longNames = IntStream.range(0, 1500)
                .mapToObj(i -> file(i + "n".repeat(200), ""))
                .toArray(Item[]::new);

        assertThat(processesToUnpack(zip(false, TREE))).isZero();
        assertThat(processesToUnpack(zip(true, file("stored", "0".repeat(2 << 20)))))
                .isZero();
        assertThat(processesToUnpack(zip(false, longNames))).isOne();
        assertThat(processesToUnpack(zip(false, file("zeros", "0".repeat(17 << 20)))))
                .isOne();
    }

    @Test
    void sizeEntriesAndHeadersAreBounded() {
        assertThatThrownBy(() -> unpack(zip(false, file("zeros", "0".repeat(2 << 20)))))
                .hasMessageContaining("--cache-size");
        assertThatThrownBy(() -> unpack(tar(file("d/".repeat(30) + "f", ""))))
                .hasMessageContaining("more than 20 entries");
        assertThatThrownBy(() -> unpack(tar(longName("n".repeat(300_000)), file("n", ""))))
                .hasMessageContaining("corrupt");
        assertThatThrownBy(() -> unpack(tar(file("a", "0".repeat(600_000)), hardLink("b", "a"))))
                .hasMessageContaining("--cache-size");
    }

    private int processesToUnpack(byte[] archive) throws IOException {
        List<Process> started = new ArrayList<>();
        Archives.Checkpoint watcher = new Archives.Checkpoint() {
            @Override
            public void check() {}

            @Override
            public void watch(Process process) {
                started.add(process);
            }
        };
        Path file = Files.write(folder.resolve("archive"), archive);
        Archives.unpack(file, folder.resolve("out" + count++), new ArchiveLimits(1 << 30, 2000), watcher);
        return started.size();
    }

    /** Of empty entries. With a mode, it says that it was made on Unix. */
    private static byte[] zipOf(int mode, String... names) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
            for (String name : names) {
                ZipArchiveEntry entry = new ZipArchiveEntry(name) {
                    @Override
                    public String getName() {
                        // The library would write slashes.
                        return name;
                    }
                };
                if (mode != 0) {
                    entry.setUnixMode(mode);
                }
                zip.putArchiveEntry(entry);
                zip.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    private Path unpack(byte[] archive) throws IOException {
        Path out = folder.resolve("out" + count++);
        Archives.unpack(Files.write(folder.resolve("archive"), archive), out, LIMITS, () -> {});
        return out;
    }
}
