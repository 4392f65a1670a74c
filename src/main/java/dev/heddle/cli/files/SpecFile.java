package dev.heddle.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppSpec;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.json.Documents;

/** A spec's file as the user names it; {@code -} is stdin. */
public record SpecFile(String name) {
    public AppSpec read() {
        byte[] document = InputFile.read(name, Documents.MAX_BYTES);
        try {
            return Documents.read(document, AppSpec.class);
        } catch (ProblemException e) {
            String text = new String(document, UTF_8);
            SbatchLines slurm = SbatchLines.in(text);
            if (text.startsWith("#!") || !slurm.isEmpty()) {
                throw new IllegalArgumentException(
                        InputFile.label(name) + " is a script, not a spec; run it with " + slurm.asCommandFor(name), e);
            }
            throw new IllegalArgumentException(InputFile.label(name) + ": " + e.getMessage(), e);
        }
    }

    /** What the spec's relative paths start from. */
    public String folder() {
        return name.substring(0, name.lastIndexOf('/') + 1);
    }
}
