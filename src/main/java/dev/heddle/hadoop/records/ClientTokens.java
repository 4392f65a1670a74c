package dev.heddle.hadoop.records;

import dev.heddle.api.AttemptId;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;

/** The tokens with which clients call a master on a site with Kerberos. The master gets their key as it registers. */
public final class ClientTokens {
    private ClientTokens() {}

    public static Token of(AttemptId attempt, String client, byte[] key) {
        ClientToAMTokenIdentifier identifier = new ClientToAMTokenIdentifier(YarnIds.toYarn(attempt), client);
        byte[] password = new ClientToAMTokenSecretManager(YarnIds.toYarn(attempt), key).createPassword(identifier);
        return Token.newInstance(identifier.getBytes(), ClientToAMTokenIdentifier.KIND_NAME.toString(), password, "");
    }
}
