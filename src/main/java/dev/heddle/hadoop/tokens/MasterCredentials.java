package dev.heddle.hadoop.tokens;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Launch;
import dev.heddle.hadoop.records.AmrmTokens;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Base64;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.jspecify.annotations.Nullable;

/** Puts a master's AMRMToken into its launch's token file. */
public final class MasterCredentials {
    private static final int MAGIC_BYTES = 4;
    private static final int WRITABLE_FORMAT = 0;

    /** An alias, an identifier, a password, a kind and a service. */
    private static final int FIELDS_OF_A_TOKEN = 5;

    private static final int FIELDS_OF_A_SECRET = 2;

    private MasterCredentials() {}

    /** Replaces any AMRMToken that the submitter passed on. Credentials that are not Hadoop's stay as they are. */
    public static Launch addTo(Launch launch, AttemptId attempt, String attemptToken) {
        try {
            Credentials given = read(launch.credentials());
            Credentials all = new Credentials();
            given.getSecretKeyMap().forEach(all::addSecretKey);
            given.getTokenMap().forEach((alias, token) -> {
                if (!token.getKind().equals(AMRMTokenIdentifier.KIND_NAME)) {
                    all.addToken(alias, token);
                }
            });
            all.addToken(
                    AMRMTokenIdentifier.KIND_NAME,
                    ConverterUtils.convertFromYarn(AmrmTokens.of(attempt, attemptToken), new Text()));
            return launch.withCredentials(write(all));
        } catch (IOException | RuntimeException notHadoops) {
            return launch;
        }
    }

    public static String write(Credentials credentials) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        credentials.writeTokenStorageToStream(new DataOutputStream(file));
        return Base64.getEncoder().encodeToString(file.toByteArray());
    }

    /** A launch's token file. */
    public static Credentials read(@Nullable String base64) throws IOException {
        Credentials credentials = new Credentials();
        if (base64 != null) {
            byte[] file = Base64.getDecoder().decode(base64);
            checkLengths(new DataInputStream(new ByteArrayInputStream(file)));
            credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(file)));
        }
        return credentials;
    }

    /** Hadoop allocates whatever length a field claims, so a few bytes could use up the server's memory. */
    private static void checkLengths(DataInputStream file) throws IOException {
        file.skipNBytes(MAGIC_BYTES);
        if (file.readByte() == WRITABLE_FORMAT) {
            for (int fields : new int[] {FIELDS_OF_A_TOKEN, FIELDS_OF_A_SECRET}) {
                for (long left = (long) fields * WritableUtils.readVInt(file); left > 0; left--) {
                    file.skipNBytes(WritableUtils.readVInt(file));
                }
            }
        }
    }
}
