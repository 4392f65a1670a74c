package dev.heddle.server.files;

import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** SHA-256, which names content, and stands in a key for a name that may have any character. */
final class Digests {
    private Digests() {}

    static MessageDigest start() {
        return DigestUtils.getSha256Digest();
    }

    /** Also resets the digest. */
    static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    static String keyPart(String name) {
        return DigestUtils.sha256Hex(name).substring(0, 32);
    }
}
