package dev.heddle.hadoop.rm.delegation;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.DelegationService;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.server.engine.ManagerEngine;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Objects;
import javax.crypto.SecretKey;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.jspecify.annotations.Nullable;

/** Signs delegation tokens and checks them, under a key that is derived from the cluster's. Thread-safe. */
public final class DelegationSecrets extends SecretManager<RMDelegationTokenIdentifier> {
    private final ManagerEngine engine;
    private volatile @Nullable Term term;

    /** Weak, so that a standby does not keep its last term's state in memory. */
    private record Term(WeakReference<DelegationService> tokens, SecretKey key) {}

    public DelegationSecrets(ManagerEngine engine) {
        this.engine = engine;
    }

    public void use(ResourceManager manager) {
        term = new Term(
                new WeakReference<>(manager.delegations()),
                createSecretKey(manager.keys().identity().lastingSecret("DelegationToken")));
    }

    /** The token with which a caller connected, if it did. Throws if that has ended since. */
    public @Nullable DelegationToken provenBy(UserGroupInformation caller) {
        for (var proven : caller.getTokenIdentifiers()) {
            if (proven instanceof RMDelegationTokenIdentifier identifier) {
                return valid(identifier);
            }
        }
        return null;
    }

    @Override
    public byte[] retrievePassword(RMDelegationTokenIdentifier identifier) throws InvalidToken {
        try {
            valid(identifier);
            return createPassword(identifier);
        } catch (ProblemException refusal) {
            if (refusal.isBusy()) {
                throw refusal;
            }
            throw new InvalidToken(refusal.problem().detail());
        }
    }

    @Override
    public byte[] retriableRetrievePassword(RMDelegationTokenIdentifier identifier)
            throws InvalidToken, RetriableException {
        try {
            return retrievePassword(identifier);
        } catch (ProblemException recovering) {
            throw new RetriableException(recovering.getMessage());
        }
    }

    @Override
    public RMDelegationTokenIdentifier createIdentifier() {
        return new RMDelegationTokenIdentifier();
    }

    @Override
    protected byte[] createPassword(RMDelegationTokenIdentifier identifier) {
        return createPassword(identifier.getBytes(), term().key());
    }

    /** Its service is left for the client to set. */
    Token<RMDelegationTokenIdentifier> sign(DelegationToken token) {
        RMDelegationTokenIdentifier identifier = new RMDelegationTokenIdentifier(
                new Text(token.user()),
                new Text(token.renewer()),
                new Text(Objects.requireNonNullElse(token.realUser(), "")));
        identifier.setIssueDate(token.issuedAt().toEpochMilli());
        identifier.setMaxDate(token.renewableUntil().toEpochMilli());
        identifier.setSequenceNumber(token.number());
        return new Token<>(identifier, this);
    }

    /** For a token as Hadoop encodes it for a URL. Throws unless it is good now. */
    public DelegationToken valid(String encoded) {
        return withId(idOfSigned(decode(encoded)));
    }

    /** Hadoop's own reader allocates whatever length a field claims. */
    static Token<?> decode(String encoded) {
        try {
            DataInputStream fields = new DataInputStream(
                    new ByteArrayInputStream(Base64.getUrlDecoder().decode(encoded.strip())));
            byte[] identifier = fields.readNBytes(WritableUtils.readVInt(fields));
            byte[] password = fields.readNBytes(WritableUtils.readVInt(fields));
            return new Token<>(identifier, password, RMDelegationTokenIdentifier.KIND_NAME, new Text());
        } catch (IOException | IllegalArgumentException e) {
            throw ProblemException.unauthenticated("the delegation token is damaged");
        }
    }

    /** The id of a token that a call names. Throws unless this cluster signed it. */
    String idOfSigned(Token<?> token) {
        RMDelegationTokenIdentifier identifier = createIdentifier();
        if (MessageDigest.isEqual(createPassword(token.getIdentifier(), term().key()), token.getPassword())) {
            try {
                identifier.readFields(new DataInputStream(new ByteArrayInputStream(token.getIdentifier())));
                return idOf(identifier);
            } catch (IOException e) {
                throw new IllegalStateException("cannot read a token that this cluster signed", e);
            }
        }
        throw ProblemException.unauthenticated("the delegation token is damaged, or another cluster's");
    }

    private DelegationToken valid(RMDelegationTokenIdentifier identifier) {
        return withId(idOf(identifier));
    }

    private DelegationToken withId(String id) {
        DelegationService tokens = term().tokens().get();
        if (tokens == null) {
            throw recovering();
        }
        return tokens.valid(id, engine.now());
    }

    private Term term() {
        Term current = term;
        if (current == null) {
            throw recovering();
        }
        return current;
    }

    private static String idOf(RMDelegationTokenIdentifier identifier) {
        return DelegationToken.idOf(identifier.getIssueDate(), identifier.getSequenceNumber());
    }

    private static ProblemException recovering() {
        return ProblemException.unavailable("the server is recovering its state; try again");
    }
}
