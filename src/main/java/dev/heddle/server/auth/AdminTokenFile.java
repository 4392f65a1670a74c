package dev.heddle.server.auth;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.ManagerEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a valid admin token in {@code admin.token}, so that an operator can always get access to the cluster. */
public final class AdminTokenFile implements AutoCloseable {
    public static final String NAME = "admin.token";

    private static final Logger LOG = LoggerFactory.getLogger(AdminTokenFile.class);
    private static final TokenRequest REQUEST =
            new TokenRequest(Role.ADMIN, "admin", List.of(), null, null, "written to " + NAME);

    private final ManagerEngine engine;
    private final Path file;
    private volatile boolean closed;

    private AdminTokenFile(ManagerEngine engine, Path file) {
        this.engine = engine;
        this.file = file;
    }

    /** Writes the file before returning if this server is the leader, and otherwise soon after it becomes leader. */
    public static AdminTokenFile keep(AuthSettings settings, ManagerEngine engine, Path dataDir) {
        AdminTokenFile keeper = new AdminTokenFile(engine, dataDir.resolve(NAME));
        if (settings.enabled() && settings.adminTokenFile() == null) {
            keeper.renewWhenServing();
        }
        return keeper;
    }

    @Override
    public void close() {
        closed = true;
    }

    private void renewWhenServing() {
        try {
            if (closed || (engine.serving() && renew())) {
                return;
            }
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::renewWhenServing);
        } catch (IOException e) {
            LOG.error("Cannot write an admin token to {}: {}", file, e.toString());
        }
    }

    /** Returns false if the manager became unavailable meanwhile. */
    private boolean renew() throws IOException {
        String old = Files.exists(file)
                ? Files.readString(file, StandardCharsets.ISO_8859_1).strip()
                : "";
        try {
            if (!engine.peek(Lane.USER, manager -> isGood(manager, old)).join()) {
                write(engine.call(Lane.USER, manager -> manager.tokens().create(Caller.SERVER, REQUEST))
                        .join());
            }
            return true;
        } catch (CompletionException e) {
            return false;
        }
    }

    private boolean isGood(ResourceManager manager, String secret) {
        try {
            return manager.tokens()
                    .credentials()
                    .bearerOf(secret, engine.now().toEpochMilli())
                    .filter(Caller::admin)
                    .isPresent();
        } catch (ProblemException lapsed) {
            return false;
        }
    }

    private void write(Token token) throws IOException {
        // A temporary file is created with mode 600, so the secret is never readable by others.
        Path draft = Files.createTempFile(Objects.requireNonNull(file.getParent()), NAME, ".new");
        Files.writeString(draft, token.secret() + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        LOG.info("Wrote an admin token to {}; it expires at {}", file, token.expiresAt());
    }
}
