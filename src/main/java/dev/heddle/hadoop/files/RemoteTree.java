package dev.heddle.hadoop.files;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;

/** Copies a file or a folder to a local disk. Hadoop's own copy would add checksum files, and lose the modes. */
public record RemoteTree(FileSystem files, Destination destination) {

    public interface Destination {
        /** Where an entry of a folder goes. */
        Path entry(Path folder, String name) throws IOException;

        void write(FileStatus source, Path file, Bytes bytes) throws IOException;
    }

    public interface Bytes {
        InputStream open() throws IOException;
    }

    /** A URL is percent-decoded. What is no URL, such as a name with a space, is taken as it is written. */
    public static org.apache.hadoop.fs.Path pathOf(String source) {
        try {
            return new org.apache.hadoop.fs.Path(new URI(source));
        } catch (URISyntaxException e) {
            return new org.apache.hadoop.fs.Path(source);
        }
    }

    /** Without the NameNode's stack trace, which Hadoop puts into the message. */
    public static String describe(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), "");
        return message.lines().findFirst().orElse(failure.toString());
    }

    public void copy(FileStatus source, Path target) throws IOException {
        if (source.isDirectory()) {
            Files.createDirectory(target);
            RemoteIterator<FileStatus> entries = files.listStatusIterator(source.getPath());
            while (entries.hasNext()) {
                FileStatus entry = entries.next();
                String name = entry.getPath().getName();
                if (name.isEmpty() || name.equals(".") || name.equals("..")) {
                    throw new IOException("the folder has an entry named \"" + name + "\"");
                }
                copy(entry, destination.entry(target, name));
            }
        } else {
            destination.write(source, target, () -> files.open(source.getPath()));
            boolean runs = source.getPermission().getUserAction().implies(FsAction.EXECUTE);
            Files.setPosixFilePermissions(target, PosixFilePermissions.fromString(runs ? "rwx------" : "rw-------"));
        }
        Files.setLastModifiedTime(target, FileTime.fromMillis(source.getModificationTime()));
    }
}
