package dev.heddle.gss;

import dev.heddle.api.ProblemException;
import dev.heddle.api.Redaction;
import java.nio.file.Path;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.Objects;
import java.util.function.Predicate;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KeyTab;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.Oid;

/** Accepts tickets, bare or in SPNEGO, with the keys of a keytab. The JDK refuses one that is replayed. Thread-safe. */
public final class KeytabAcceptor {
    public static final String KERBEROS = "1.2.840.113554.1.2.2";
    private static final String SPNEGO = "1.3.6.1.5.5.2";

    private final Subject keys = new Subject();
    private final Predicate<String> own;

    /** @param proof shows the caller that this side has the keytab; in base64, and empty if it asked for none */
    public record Accepted(String principal, String proof) {}

    /**
     * The file is read again when it changes.
     *
     * @param own the principals that a ticket may be for; a keytab may also have other services' keys
     */
    public KeytabAcceptor(Path keytab, Predicate<String> own) {
        this.own = own;
        keys.getPrivateCredentials().add(KeyTab.getUnboundInstance(keytab.toFile()));
    }

    /** Takes a token in base64, and throws a 401 that says what is wrong with it. */
    public Accepted accept(String token) {
        try {
            return Subject.doAs(keys, (PrivilegedExceptionAction<Accepted>) () -> establish(token));
        } catch (PrivilegedActionException e) {
            throw ProblemException.unauthenticated(
                    "the Kerberos ticket is refused: " + e.getException().getMessage());
        } catch (RuntimeException malformed) {
            throw ProblemException.unauthenticated("the Kerberos ticket is malformed");
        }
    }

    private Accepted establish(String token) throws GSSException {
        byte[] bytes = Base64.getDecoder().decode(token);
        GSSManager manager = GSSManager.getInstance();
        GSSContext context = manager.createContext(manager.createCredential(
                null,
                GSSCredential.INDEFINITE_LIFETIME,
                new Oid[] {new Oid(SPNEGO), new Oid(KERBEROS)},
                GSSCredential.ACCEPT_ONLY));
        try {
            byte[] proof = context.acceptSecContext(bytes, 0, bytes.length);
            if (!context.isEstablished()) {
                throw new GSSException(GSSException.BAD_MECH, 0, "the first token must be Kerberos's");
            }
            String service = context.getTargName().toString();
            if (!own.test(service)) {
                throw new GSSException(GSSException.BAD_NAME, 0, "it is for " + Redaction.excerpt(service));
            }
            return new Accepted(
                    context.getSrcName().toString(),
                    Base64.getEncoder().encodeToString(Objects.requireNonNullElse(proof, new byte[0])));
        } finally {
            context.dispose();
        }
    }
}
