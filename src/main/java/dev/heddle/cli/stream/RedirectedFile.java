package dev.heddle.cli.stream;

import dev.heddle.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.commons.io.function.IOSupplier;

/** Standard input that is a file. Its offset, which a shell's loop shares, stays where it is unless the task reads. */
final class RedirectedFile implements InputSource {
    private final FileChannel file = StandardInput.STREAM.getChannel();
    private final long start = ask(file::position);

    @Override
    public int read(long position, byte[] into) {
        return ask(() -> file.read(ByteBuffer.wrap(into), start + position));
    }

    @Override
    public void progress(long received, boolean reading) {
        if (reading) {
            ask(() -> file.position(start + received));
        }
    }

    @Override
    public boolean hasBegun() {
        return true;
    }

    private static <T> T ask(IOSupplier<T> call) {
        try {
            return call.get();
        } catch (IOException e) {
            throw new CommandException("cannot read the input: " + e.getMessage());
        }
    }
}
