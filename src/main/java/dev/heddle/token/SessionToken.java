package dev.heddle.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says that a Kerberos principal has logged in over HTTP. It has the fields of Hadoop's cookie, since its clients parse them. */
public record SessionToken(String principal, Instant expiry) {
    private static final Pattern TEXT = Pattern.compile("(u=[^&]+&p=([^&]+)&t=kerberos&e=(\\d{1,18}))&s=([^&]+)");

    public String sign(Signer signer) {
        String name = URLEncoder.encode(principal, UTF_8);
        String fields = "u=" + name + "&p=" + name + "&t=kerberos&e=" + expiry.toEpochMilli();
        return fields + "&s=" + signer.signature(fields);
    }

    /** Empty unless this signer made it. It may have expired. */
    public static Optional<SessionToken> verify(String text, Signer signer) {
        Matcher parts = TEXT.matcher(text);
        return parts.matches()
                        && MessageDigest.isEqual(
                                signer.signature(parts.group(1)).getBytes(UTF_8),
                                parts.group(4).getBytes(UTF_8))
                ? Optional.of(new SessionToken(
                        URLDecoder.decode(parts.group(2), UTF_8), Instant.ofEpochMilli(Long.parseLong(parts.group(3)))))
                : Optional.empty();
    }
}
