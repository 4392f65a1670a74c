package dev.heddle.hadoop.nm;

import dev.heddle.agent.status.KeyRing;
import dev.heddle.api.MasterKey;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.hadoop.containers.NodeProtocol;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.hadoop.tokens.HadoopNodeKeys;
import dev.heddle.token.ContainerToken;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/** Checks Hadoop's tokens against the node's key ring, so that they hold for just as long as the key does. */
final class HadoopTokenVerifier extends SecretManager<NMTokenIdentifier> {
    private final KeyRing ring;
    private final InstantSource clock;

    /** Weak, so that an entry goes when the ring drops its key. */
    private final Map<MasterKey, HadoopNodeKeys> derived = Collections.synchronizedMap(new WeakHashMap<>());

    HadoopTokenVerifier(KeyRing ring, InstantSource clock) {
        this.ring = ring;
        this.clock = clock;
    }

    @Override
    public NMTokenIdentifier createIdentifier() {
        return new NMTokenIdentifier();
    }

    @Override
    public byte[] retrievePassword(NMTokenIdentifier identifier) throws InvalidToken {
        return keysOf("node", identifier.getKeyId()).nmTokens().retrievePassword(identifier);
    }

    @Override
    public byte[] retriableRetrievePassword(NMTokenIdentifier identifier) throws IOException {
        try {
            return retrievePassword(identifier);
        } catch (ProblemException e) {
            throw e.isBusy() ? new RetriableException(e.getMessage()) : new InvalidToken(e.getMessage());
        }
    }

    @Override
    protected byte[] createPassword(NMTokenIdentifier identifier) {
        throw new UnsupportedOperationException("only the server issues tokens");
    }

    /** For each call, since a connection can outlast the key with which it was opened. */
    void checkNotRetired(NMTokenIdentifier identifier) {
        keysOf("node", identifier.getKeyId());
    }

    /** What a container token says, unchecked. */
    static ContainerTokenIdentifier read(@Nullable Token token) throws InvalidToken {
        if (token == null || !ContainerTokenIdentifier.KIND.toString().equals(token.getKind())) {
            throw new InvalidToken(NodeProtocol.NEEDS_TOKEN);
        }
        try {
            ContainerTokenIdentifier identifier = new ContainerTokenIdentifier();
            identifier.readFields(
                    new DataInputStream(new ByteArrayInputStream(YarnRecords.bytesOf(token.getIdentifier()))));
            if (identifier.getContainerID() == null || identifier.getResource() == null) {
                throw new IOException("it names no container or no size");
            }
            return identifier;
        } catch (IOException | RuntimeException e) {
            throw new InvalidToken("the container token is malformed: " + e.getMessage());
        }
    }

    /** Throws a 401 that says what is wrong with the token. */
    ContainerToken verify(Token token) {
        ContainerTokenIdentifier claims;
        try {
            claims = read(token);
        } catch (InvalidToken e) {
            throw ProblemException.unauthenticated(String.valueOf(e.getMessage()));
        }
        byte[] expected =
                keysOf("container", claims.getMasterKeyId()).containerTokens().createPassword(claims);
        if (token.getPassword() == null || !MessageDigest.isEqual(expected, YarnRecords.bytesOf(token.getPassword()))) {
            throw refused("container", "has a wrong signature; it is damaged, or meant for another node or cluster");
        }
        if (clock.millis() >= claims.getExpiryTimeStamp()) {
            throw refused("container", "expired at " + Instant.ofEpochMilli(claims.getExpiryTimeStamp()));
        }
        return new ContainerToken(
                claims.getExpiryTimeStamp(),
                NodeId.parse(claims.getNmHostAddress()),
                YarnIds.fromYarn(claims.getContainerID()),
                claims.getApplicationSubmitter(),
                YarnRecords.fromYarn(claims.getResource()));
    }

    private HadoopNodeKeys keysOf(String kind, int hadoopKeyId) {
        MasterKey key = ring.findMatching(
                each -> derive(each).nmTokens().getCurrentKey().getKeyId() == hadoopKeyId);
        if (key == null) {
            throw refused(kind, "is signed with a key that is unknown or retired");
        }
        return derive(key);
    }

    private HadoopNodeKeys derive(MasterKey key) {
        return derived.computeIfAbsent(key, HadoopNodeKeys::new);
    }

    private static ProblemException refused(String kind, String why) {
        return ProblemException.unauthenticated("the " + kind + " token " + why);
    }
}
