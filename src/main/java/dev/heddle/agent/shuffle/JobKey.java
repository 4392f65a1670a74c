package dev.heddle.agent.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** A job's secret key, with which its reducers and this service authenticate each other. */
final class JobKey {
    private final byte[] secret;

    private JobKey(byte[] secret) {
        this.secret = secret;
    }

    /** A Hadoop token begins with its identifier and its password, each after its length. The password is the secret. */
    static JobKey ofToken(byte[] token) {
        ByteBuffer fields = ByteBuffer.wrap(token);
        nextField(fields);
        return new JobKey(nextField(fields));
    }

    /** In base64. */
    String sign(String message) {
        return Base64.getEncoder().encodeToString(new HmacUtils(HmacAlgorithms.HMAC_SHA_1, secret).hmac(message));
    }

    boolean signed(String message, String hash) {
        return MessageDigest.isEqual(sign(message).getBytes(UTF_8), hash.getBytes(UTF_8));
    }

    private static byte[] nextField(ByteBuffer fields) {
        long length = Varints.get(fields);
        if (length < 1 || length > fields.remaining()) {
            throw new IllegalArgumentException("its serviceData is not a job's token with a password");
        }
        byte[] field = new byte[(int) length];
        fields.get(field);
        return field;
    }
}
