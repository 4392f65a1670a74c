package dev.heddle.server.rest;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.server.files.FileSettings;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.MediaType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.stereotype.Component;
import org.springframework.util.StreamUtils;
import org.springframework.web.context.request.async.WebAsyncTask;

/** Runs uploads and downloads on threads separate from Tomcat's, so that slow callers cannot delay a heartbeat. */
@Component
final class Transfers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Transfers.class);
    private static final int MAX_WAITING = 4096;

    private final ThreadPoolTaskExecutor threads = new ThreadPoolTaskExecutor();

    Transfers(FileSettings settings) {
        threads.setThreadNamePrefix("heddle-files-");
        threads.setDaemon(true);
        threads.setCorePoolSize(settings.maxTransfers());
        threads.setMaxPoolSize(settings.maxTransfers());
        threads.setAllowCoreThreadTimeOut(true);
        threads.setQueueCapacity(MAX_WAITING);
        threads.initialize();
    }

    <T> WebAsyncTask<T> run(Callable<T> work) {
        return new WebAsyncTask<>(null, threads, work);
    }

    <T> WebAsyncTask<T> receive(HttpServletRequest request, String contentType, IOFunction<InputStream, T> receiver) {
        BodyReader.requireType(request.getContentType(), contentType);
        return run(() -> {
            try {
                return receiver.apply(new Body(request.getInputStream()));
            } catch (IOException e) {
                if (e.getCause() instanceof ProblemException outage) {
                    throw outage;
                }
                LOG.error(
                        "Cannot keep the body of {} {}: {}",
                        request.getMethod(),
                        request.getRequestURI(),
                        e.toString());
                throw new ProblemException(507, Problem.NOT_STORED, "the server cannot store it: " + e.getMessage());
            }
        });
    }

    /** Sends {@code length} bytes and closes the stream. A browser saves them, and never shows them as a page. */
    static void send(InputStream content, long length, HttpServletResponse response) throws IOException {
        try (content) {
            describe(length, response);
            if (length > 0 && StreamUtils.copyRange(content, response.getOutputStream(), 0, length - 1) < length) {
                throw new IOException("a stored file is shorter than it should be");
            }
        }
    }

    static void describe(long length, HttpServletResponse response) {
        response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        response.setContentLengthLong(length);
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    /** Turns a failure to read the body into a 400, so that it is not mistaken for a failure of the store. */
    private static final class Body extends FilterInputStream {
        Body(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            try {
                return in.read(buffer, offset, length);
            } catch (IOException e) {
                throw ProblemException.invalid("the body was cut short; send it again");
            }
        }
    }
}
