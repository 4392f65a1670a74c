package dev.heddle.server.limits;

import dev.heddle.api.Durations;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.time.Duration;

/** A request whose body counts against its sender's memory, and must arrive in time. */
final class MeteredRequest extends HttpServletRequestWrapper {
    private final RequestLimiter.Permit permit;
    private final ParsingMemory.Reservation memory;
    private final Duration timeout;
    private final long beganNanos = System.nanoTime();
    private final long length;
    private long readBytes;

    MeteredRequest(
            HttpServletRequest request,
            RequestLimiter.Permit permit,
            ParsingMemory.Reservation memory,
            Duration timeout) {
        super(request);
        this.length = request.getContentLengthLong();
        this.permit = permit;
        this.memory = memory;
        this.timeout = timeout;
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        return new Body(super.getInputStream());
    }

    private void count(int bytes) {
        if (Duration.ofNanos(System.nanoTime() - beganNanos).compareTo(timeout) > 0) {
            throw new ProblemException(
                    408,
                    Problem.TOO_SLOW,
                    "the body took longer than " + Durations.format(timeout) + "; send it again");
        }
        permit.read(bytes);
    }

    /** {@code bytes} are those of the last read, or -1 at the end. */
    private void enterIfWhole(int bytes) {
        readBytes += Math.max(0, bytes);
        if (bytes < 0 || readBytes == length) {
            memory.enter();
        }
    }

    private final class Body extends ServletInputStream {
        private final ServletInputStream in;

        Body(ServletInputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            int value = in.read();
            count(value < 0 ? 0 : 1);
            memory.note(new byte[] {(byte) value}, 0, value < 0 ? 0 : 1);
            enterIfWhole(value < 0 ? -1 : 1);
            return value;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int bytes = in.read(buffer, offset, length);
            count(Math.max(0, bytes));
            memory.note(buffer, offset, bytes);
            enterIfWhole(bytes);
            return bytes;
        }

        @Override
        public boolean isFinished() {
            return in.isFinished();
        }

        @Override
        public boolean isReady() {
            return in.isReady();
        }

        @Override
        public void setReadListener(ReadListener listener) {
            in.setReadListener(listener);
        }
    }
}
