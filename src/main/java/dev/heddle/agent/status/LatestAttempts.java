package dev.heddle.agent.status;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest attempt of each application that is past its first, as the server or the attempt's own master has told it.
 * It is saved on disk, so that a restarted agent refuses a superseded master before it has reached the server.
 */
public final class LatestAttempts {
    record Stored(List<AttemptId> attempts) {
        Stored {
            attempts = Objects.requireNonNullElse(attempts, List.of());
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(LatestAttempts.class);
    private static final int MAX_APPS = 10_000;

    private final Path file;
    private final Map<AppId, AttemptId> latest = new LinkedHashMap<>();

    public LatestAttempts(Path file) throws IOException {
        this.file = file;
        try {
            if (Files.exists(file)) {
                Json.read(Files.readAllBytes(file), Stored.class).attempts().forEach(this::advanceTo);
            }
        } catch (ProblemException | IllegalArgumentException e) {
            LOG.warn("Ignoring {}, which is damaged; the server will name the current attempts again", file);
        }
    }

    /** Notes an attempt whose master has called. Returns false if a later one is known. */
    public synchronized boolean admit(AttemptId attempt) {
        if (advanceTo(attempt)) {
            save();
        }
        return attempt.number() == numberOf(attempt.app());
    }

    synchronized void follow(NodeReply reply) {
        boolean changed = false;
        for (AttemptId attempt : reply.currentAttempts()) {
            changed |= advanceTo(attempt);
        }
        for (AppId app : reply.finishedApps()) {
            changed |= latest.remove(app) != null;
        }
        if (changed) {
            save();
        }
    }

    private int numberOf(AppId app) {
        AttemptId known = latest.get(app);
        return known == null ? 1 : known.number();
    }

    private boolean advanceTo(AttemptId attempt) {
        if (attempt.number() <= numberOf(attempt.app())) {
            return false;
        }
        latest.put(attempt.app(), attempt);
        if (latest.size() > MAX_APPS) {
            latest.remove(latest.keySet().iterator().next());
        }
        return true;
    }

    private void save() {
        try {
            SafeFiles.replace(file, Json.write(new Stored(List.copyOf(latest.values()))));
        } catch (IOException e) {
            LOG.warn("Cannot save the applications' latest attempts: {}", SafeFiles.describe(e));
        }
    }
}
