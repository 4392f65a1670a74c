package dev.heddle.cli.stream;

/** The caller's input, which can be read again from a position, for a new connection or a new try. Thread-safe. */
interface InputSource {
    /** Returns the number of bytes, 0 if none came in a short while, or -1 at the end. Throws a {@link CommandException}. */
    int read(long position, byte[] into);

    /** The task's pipe has been given this many bytes. With {@code reading}, the task has read some. */
    void progress(long received, boolean reading);

    /** Whether there is anything to tell a task yet, be it only the end. */
    boolean hasBegun();
}
