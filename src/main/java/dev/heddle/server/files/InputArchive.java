package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.Indexes;
import dev.heddle.api.Input;
import dev.heddle.api.Output;
import dev.heddle.api.Staging;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.blob.BlobStore.Blob;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes one task's checkpoint and inputs as a single tar archive, so that a launch does not grow with their number. */
public final class InputArchive {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int PLAIN_MODE = 0644;
    private static final int EXECUTABLE_MODE = 0755;

    /** What an input can name: a group or all groups, of another job or of the task's own. */
    private record Named(@Nullable AppId app, @Nullable String group) {}

    private final OutputStore outputs;
    private final TarArchiveOutputStream tar;
    private final byte[] buffer = new byte[BUFFER_BYTES];

    private InputArchive(OutputStore outputs, OutputStream out) {
        this.outputs = outputs;
        this.tar = new TarArchiveOutputStream(out, "UTF-8");
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    }

    public static void write(OutputStore outputs, SubmissionRecord job, String task, int index, OutputStream out)
            throws IOException {
        TaskSpec group = job.spec().tasks().stream()
                .filter(each -> each.name().equals(task))
                .findFirst()
                .orElseThrow();
        OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
        InputArchive archive = new InputArchive(outputs, buffered);
        if (!group.checkpoint().isEmpty()) {
            archive.addCheckpoint(job, task, index);
        }
        archive.addInputs(job, group, index);
        archive.tar.putArchiveEntry(new TarArchiveEntry(Staging.END_OF_INPUTS));
        archive.tar.closeArchiveEntry();
        archive.tar.finish();
        buffered.flush();
    }

    private void addCheckpoint(SubmissionRecord job, String task, int index) throws IOException {
        List<AppId> runs = new ArrayList<>(List.of(job.id()));
        runs.addAll(job.buildsOn().resumes());
        for (AppId run : runs) {
            Optional<Blob> bundle = outputs.latest(OutputStore.CHECKPOINTS, run, task, index);
            if (bundle.isPresent()) {
                add(bundle.get(), Output::path);
                return;
            }
        }
    }

    private void addInputs(SubmissionRecord job, TaskSpec group, int index) throws IOException {
        Map<Named, List<Provenance.Part>> parts = new HashMap<>();
        Function<Named, List<Provenance.Part>> partsOf =
                named -> parts.computeIfAbsent(named, first -> new ArrayList<>());
        job.buildsOn()
                .inherited()
                .forEach(part -> partsOf.apply(new Named(null, part.group())).add(part));
        for (Provenance.Borrowed each : job.buildsOn().borrowed()) {
            partsOf.apply(new Named(each.from(), each.part().group())).add(each.part());
            partsOf.apply(new Named(each.from(), null)).add(each.part());
        }
        for (Input input : group.inputs()) {
            if (input.app() == null) {
                addTasks(input, job.id(), Objects.requireNonNull(input.group()), any -> true, index);
            }
            for (Provenance.Part part : partsOf.apply(new Named(input.app(), input.group()))) {
                addTasks(input, part.app(), part.group(), each -> Indexes.contains(part.indexes(), each), index);
            }
        }
    }

    private void addTasks(Input input, AppId app, String group, IntPredicate indexes, int twin) throws IOException {
        String folder = Input.FOLDER + "/" + Objects.requireNonNullElse(input.name(), group) + "/";
        Function<Output, String> place = output -> folder + output.index() + "/" + output.path();
        if (!input.sameIndex()) {
            outputs.forEachLatest(app, group, indexes, bundle -> add(bundle, place));
        } else if (indexes.test(twin)) {
            Optional<Blob> bundle = outputs.latest(OutputStore.PREFIX, app, group, twin);
            if (bundle.isPresent()) {
                add(bundle.get(), place);
            }
        }
    }

    private void add(Blob bundle, Function<Output, String> place) throws IOException {
        outputs.forEachFile(bundle, (entry, bytes) -> {
            if (entry.failed()) {
                // The try that succeeded left no outputs, and this earlier one's may be incomplete.
                bytes.skipNBytes(entry.output().size());
                return;
            }
            Output output = entry.output();
            TarArchiveEntry header = new TarArchiveEntry(place.apply(output));
            header.setSize(output.size());
            header.setMode(output.executable() ? EXECUTABLE_MODE : PLAIN_MODE);
            header.setLastModifiedTime(FileTime.fromMillis(Objects.requireNonNullElse(entry.modifiedMs(), 0L)));
            tar.putArchiveEntry(header);
            if (IOUtils.copyLarge(bytes, tar, 0, output.size(), buffer) < output.size()) {
                throw new EOFException(bundle.key() + " is shorter than it should be");
            }
            tar.closeArchiveEntry();
        });
    }
}
