package dev.heddle.cli.files;

import dev.heddle.agent.disk.FileNames;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.AppSpec;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Upload;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TransferProgress;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.io.output.ProxyOutputStream;

/** Uploads the files and folders of this machine that a spec names, unless the server has them. */
public final class FileUploader {
    private static final int NAMES_SHOWN = 5;

    private final HeddleClient client;
    private final String base;
    private final Terminal terminal;
    private final boolean quiet;
    private final Set<Path> named = new HashSet<>();
    private final IgnoreRules rules;
    private final Map<String, Upload> uploaded = new HashMap<>();

    /** Relative paths are put after {@code base}, which is empty or ends in a slash. */
    public FileUploader(HeddleClient client, String base, IgnoreOption ignore, Terminal terminal, boolean quiet) {
        this.client = client;
        this.base = base;
        this.terminal = terminal;
        this.quiet = quiet;
        this.rules = new IgnoreRules(new Git(terminal::note), !ignore.sendsAll, named);
    }

    /** The spec with an upload in place of each relative path. */
    public AppSpec upload(AppSpec spec) {
        return spec.withEachFile(this::noteNamed)
                .withEachFile(file -> Upload.isNeededFor(file.source()) ? uploadPath(file) : file);
    }

    /** Throws as {@link #upload(AppSpec)} would for a path that is missing, and uploads nothing. */
    public void checkReadable(AppSpec spec) {
        var unused = spec.withEachFile(file -> {
            if (Upload.isNeededFor(file.source())) {
                Path path = NativeText.file(base + file.source());
                try {
                    path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
                } catch (IOException e) {
                    throw refusal(base + file.source(), e);
                }
            }
            return file;
        });
    }

    /** For words on the command line: a URL stays as it is, and any path is uploaded. */
    public List<FileSpec> upload(List<String> words, List<String> sharedWords) {
        words.forEach(this::noteNamed);
        return Stream.concat(
                        words.stream().map(this::upload),
                        sharedWords.stream().map(word -> upload(word).withShared(true)))
                .toList();
    }

    /** Uploads what can be read from a file, a pipe or, for {@code -}, stdin. Empty if that is nothing. */
    public Optional<FileSpec> uploadInput(String word, String name) {
        String shown = InputFile.label(word);
        if (!word.equals("-") && Files.isRegularFile(NativeText.file(word))) {
            return Optional.of(
                    uploadPath(FileSpec.of(word, name, FileSpec.Type.FILE)).withShared(true));
        }
        try (InputStream in = InputFile.open(word);
                FileChannel copy = SafeFiles.openTemporary()) {
            if (in.transferTo(capped(copy, maxBytes())) == 0) {
                return Optional.empty();
            }
            Upload upload =
                    send(out -> Channels.newInputStream(copy.position(0)).transferTo(out), copy.size(), shown);
            return Optional.of(
                    FileSpec.of(upload.source(), name, FileSpec.Type.FILE).withShared(true));
        } catch (IOException e) {
            throw refusal(shown, e);
        }
    }

    /** A shared file is not noted, since each container would get a second copy of it inside the folder. */
    private FileSpec noteNamed(FileSpec file) {
        if (Upload.isNeededFor(file.source()) && !file.shared()) {
            noteNamed(file.source());
        }
        return file;
    }

    private void noteNamed(String source) {
        Path path = NativeText.file(base + source).toAbsolutePath();
        Path parent = path.getParent();
        try {
            if (parent != null && Files.exists(path) && isExplicit(source, path)) {
                named.add(parent.toRealPath().resolve(path.getFileName()).normalize());
            }
        } catch (IOException e) {
            throw refusal(base + source, e);
        }
    }

    /** False for the current folder and those above it, however they are spelled, and for a spec's own. */
    private static boolean isExplicit(String source, Path path) throws IOException {
        return !source.matches("[./]*") && !NativeText.file(".").toRealPath().startsWith(path.toRealPath());
    }

    private FileSpec upload(String word) {
        boolean url = word.contains(":/") || word.startsWith(Upload.SCHEME);
        if (url && !Files.exists(NativeText.file(word))) {
            return FileSpec.of(word);
        }
        String name = word.replaceAll("/+$", "").replaceAll("(?s).*/", "");
        if (name.matches("\\.{0,2}")) {
            name = realName(word);
        }
        return uploadPath(FileSpec.of(word, name, FileSpec.Type.FILE));
    }

    private FileSpec uploadPath(FileSpec file) {
        String shown = base + file.source();
        Path path = NativeText.file(shown);
        try {
            PosixFileAttributes found = Files.readAttributes(path, PosixFileAttributes.class);
            if (found.isOther()) {
                throw new IOException("it is neither a file nor a folder");
            }
            Upload upload = uploaded.get(shown);
            if (upload == null) {
                upload = found.isDirectory()
                        ? sendFolder(path, isExplicit(file.source(), path), shown)
                        : send(Content.of(path), found.size(), shown);
                uploaded.put(shown, upload);
            }
            if (file.sha256() != null && !file.sha256().equals(upload.sha256())) {
                throw new IOException("its SHA-256 is " + upload.sha256() + ", and the spec says " + file.sha256());
            }
            FileSpec.Type type = found.isDirectory() ? FileSpec.Type.ARCHIVE : file.type();
            boolean executable = type == FileSpec.Type.FILE
                    && (file.executable() || found.permissions().contains(PosixFilePermission.OWNER_EXECUTE));
            String pattern = type == FileSpec.Type.PATTERN ? file.pattern() : null;
            return new FileSpec(
                    upload.source(),
                    file.name(),
                    type,
                    file.visibility(),
                    null,
                    executable,
                    pattern,
                    null,
                    file.shared());
        } catch (IOException e) {
            throw refusal(shown, e);
        } catch (UncheckedIOException e) {
            throw refusal(shown, Objects.requireNonNull(e.getCause()));
        }
    }

    private Upload sendFolder(Path folder, boolean explicit, String shown) throws IOException {
        try (FileChannel packed = SafeFiles.openTemporary()) {
            report(shown, FolderArchive.write(folder, rules, explicit, capped(packed, maxBytes())));
            return send(out -> Channels.newInputStream(packed.position(0)).transferTo(out), packed.size(), shown);
        }
    }

    private void report(String shown, List<String> leftOut) {
        if (!quiet && !leftOut.isEmpty()) {
            String first = leftOut.stream()
                    .sorted(Comparator.comparingInt(name -> name.split("/", -1).length))
                    .limit(NAMES_SHOWN)
                    .collect(Collectors.joining(", "));
            String more = leftOut.size() > NAMES_SHOWN ? " and " + (leftOut.size() - NAMES_SHOWN) + " more" : "";
            terminal.note(
                    "left out of \"" + shown + "\" what git ignores: " + first + more + "; name a path to send it");
        }
    }

    private Upload send(Content content, long size, String shown) throws IOException {
        checkSize(size, maxBytes());
        return client.findUpload(Sha256.of(content)).orElseGet(() -> {
            client.checkRoomFor(size);
            return client.upload(out ->
                    content.writeTo(new TransferProgress(out, "uploading " + shown, size, quiet ? null : terminal)));
        });
    }

    private long maxBytes() {
        return client.fileLimits().maxUploadBytes();
    }

    private static void checkSize(long size, long maxBytes) throws IOException {
        if (size > maxBytes) {
            throw new IOException("it is larger than the server's limit of " + TransferProgress.size(maxBytes)
                    + "; name it by a URL that the nodes can reach, or raise heddle.files.max-upload-size");
        }
    }

    private static String realName(String word) {
        try {
            Path name =
                    word.isEmpty() ? null : NativeText.file(word).toRealPath().getFileName();
            if (name == null) {
                throw new IllegalArgumentException("--file is \"" + word + "\"; name a file or a folder");
            }
            return FileNames.text(name);
        } catch (IOException e) {
            throw refusal(word, e);
        }
    }

    private static IllegalArgumentException refusal(String shown, IOException cause) {
        String why = SafeFiles.describe(cause);
        return new IllegalArgumentException(
                "cannot upload " + (why.startsWith(shown + ": ") ? why : shown + ": " + why), cause);
    }

    /** Stops the packing of a folder as soon as it is too large, and leaves its file open. */
    private static OutputStream capped(FileChannel file, long maxBytes) {
        return new ProxyOutputStream(CloseShieldOutputStream.wrap(Channels.newOutputStream(file))) {
            @Override
            protected void beforeWrite(int length) throws IOException {
                checkSize(file.position() + length, maxBytes);
            }
        };
    }
}
