package dev.heddle.agent.process;

import java.nio.file.Path;

/** What a process reads, if that is not {@code /dev/null}. */
public sealed interface ProcessInput {
    /** A file, which is opened with the user's rights. */
    record FromFile(Path file) implements ProcessInput {}

    /** The standard input of the shell that starts it. */
    record Inherited() implements ProcessInput {}

    /** It is also the output, and controls a new session. With {@code gated}, the start waits for a first line. */
    record FromTerminal(Path device, boolean gated) implements ProcessInput {}

    /**
     * Three named pipes. The wrapper holds them all open, so they keep their bytes without an agent, and the input ends
     * only when a line is written to {@link #end}.
     */
    record FromPipe(Path folder) implements ProcessInput {
        public Path stdin() {
            return folder.resolve("stdin");
        }

        /** Bytes pass through it on their way to {@link #stdin}. */
        public Path stage() {
            return folder.resolve("stage");
        }

        public Path end() {
            return folder.resolve("end");
        }
    }
}
