package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an up-to-date copy of the agent's trusted CA certificates in a file that any container can read. */
final class PublishedCa implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PublishedCa.class);
    private static final long LOOK_EVERY_MS = 5000;

    private final Trust trust;
    private final Path file;
    private final TimerThread timer = new TimerThread("ca");
    private String published = "";

    PublishedCa(Trust trust, Path file) throws IOException {
        this.trust = trust;
        this.file = file;
        if (trust.pem().isPresent()) {
            publish();
            timer.repeat(LOOK_EVERY_MS, LOOK_EVERY_MS, this::renew);
        }
    }

    /** Null if the agent uses the JVM's default trust store. */
    @Nullable
    Path file() {
        return trust.pem().isPresent() ? file : null;
    }

    @Override
    public void close() {
        timer.close();
    }

    private void renew() {
        try {
            publish();
        } catch (IOException e) {
            LOG.warn("Cannot update the containers' copy of the CA certificates: {}", SafeFiles.describe(e));
        }
    }

    private void publish() throws IOException {
        String pem = trust.pem().orElseThrow();
        if (!pem.equals(published)) {
            Path draft = file.resolveSibling(file.getFileName() + ".next");
            SafeFiles.replace(draft, pem.getBytes(US_ASCII));
            SafeFiles.setMode(draft, "rw-r--r--");
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            published = pem;
        }
    }
}
