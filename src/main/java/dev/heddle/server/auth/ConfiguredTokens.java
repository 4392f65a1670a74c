package dev.heddle.server.auth;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.ProblemException;
import dev.heddle.api.TokenRequest;
import dev.heddle.json.Encoding;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.TokenIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.security.crypto.keygen.KeyGenerators;
import org.springframework.stereotype.Component;

/** Tokens that are not in the store: those in the operator's files, and that of an agent in this process. */
@Component
public final class ConfiguredTokens {
    /** The characters that RFC 6750 allows a bearer token. */
    private static final Pattern TOKEN = Pattern.compile("[\\w.~+/-]{32,1024}={0,2}");

    private final Map<String, Caller> byDigest = new ConcurrentHashMap<>();

    /** @throws IllegalArgumentException if a file cannot be read, or holds anything but tokens */
    public ConfiguredTokens(AuthSettings settings) {
        read("admin-token-file", settings.adminTokenFile(), new Caller("admin", List.of(), Role.ADMIN));
        read("node-token-file", settings.nodeTokenFile(), Caller.node(TokenRequest.ANY_HOST));
        read("viewer-token-file", settings.viewerTokenFile(), new Caller("viewer", List.of(), Role.VIEWER));
    }

    /** Creates a node token that is valid only at this server, until it stops. */
    public String newNodeToken() {
        String token = HexFormat.of().formatHex(KeyGenerators.secureRandom(32).generateKey());
        byDigest.put(TokenIndex.digest(token), Caller.node(TokenRequest.ANY_HOST));
        return token;
    }

    @Nullable
    Caller bearerOf(String token) {
        return byDigest.isEmpty() ? null : byDigest.get(TokenIndex.digest(token));
    }

    private void read(String setting, @Nullable String file, Caller bearer) {
        if (file == null) {
            return;
        }
        String subject = "heddle.auth." + setting + " is " + file + ", which ";
        String text;
        try {
            text = Encoding.decode(Files.readAllBytes(Path.of(file)));
        } catch (ProblemException e) {
            throw new IllegalArgumentException(subject + "is not text: " + e.getMessage());
        } catch (IOException e) {
            throw new IllegalArgumentException(subject + "cannot be read; check that it exists, and its permissions");
        }
        for (String token : text.strip().split("\\s+")) {
            if (!TOKEN.matcher(token).matches()) {
                throw new IllegalArgumentException(subject + "must have a token on each line, of at least 32 letters,"
                        + " digits and . _ ~ + / -; make one with `openssl rand -hex 32`");
            }
            Caller other = byDigest.put(TokenIndex.digest(token), bearer);
            if (other != null && !other.equals(bearer)) {
                throw new IllegalArgumentException(subject + "shares a token with another role; give each its own");
            }
        }
    }
}
