package dev.heddle.queuefile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.json.Documents;
import dev.heddle.queuefile.hadoop.HadoopFiles;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.List;

/**
 * A queue file that has passed the validator.
 *
 * @param text the file, decoded. Parsing it as UTF-8 gives an equal queue file, so it is all that needs storing
 * @param warnings about what is doubtful in it, or has no effect
 */
public record QueueFile(SchedulerConfig config, String text, Format format, List<String> warnings) {
    public static final int MAX_BYTES = Documents.MAX_BYTES;

    /** What holds until a file is given. */
    public static final QueueFile DEFAULT = new QueueFile(
            SchedulerConfig.DEFAULT,
            "# No queue file has been given.\nqueues:\n  - name: default\n",
            Format.YAML,
            List.of());

    public QueueFile {
        warnings = List.copyOf(warnings);
    }

    /**
     * Reads a file of any {@link Format}, which its content tells.
     *
     * @throws ProblemException if the file cannot be used
     */
    public static QueueFile parse(byte[] file) {
        String text = FileText.decode(file);
        Format format = Format.of(text);
        ValidationFindings findings =
                new ValidationFindings(format, () -> PlaceLines.of(Documents.open(text.getBytes(UTF_8))));
        SchedulerConfig config = format == Format.XML
                ? HadoopFiles.read(FileText.asUtf8Xml(text), findings::warn)
                : YamlReader.read(Documents.open(text.getBytes(UTF_8)));
        QueueConfigValidator.check(config, findings);
        return new QueueFile(config, text, format, findings.warnings());
    }

    /** The same settings in our YAML, without those that are at their defaults. */
    public String toYaml() {
        return YamlWriter.write(config);
    }

    /** The full path of every queue that the file declares, each before those below it. */
    public List<String> paths() {
        return DeclaredQueue.root(config).andBelow().map(DeclaredQueue::path).toList();
    }
}
