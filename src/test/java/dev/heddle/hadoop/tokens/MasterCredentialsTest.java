package dev.heddle.hadoop.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Base64;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MasterCredentialsTest {
    private static final AttemptId ATTEMPT = new AppId(1, 1).attempt(2);

    @ParameterizedTest
    @EnumSource(Credentials.SerializedFormat.class)
    void theSubmittersTokensAndSecretsStayAndAnOldMastersTokenGoes(Credentials.SerializedFormat format)
            throws IOException {
        Credentials given = new Credentials();
        given.addToken(
                new Text("fs"), new Token<>(new byte[200], "fs".getBytes(UTF_8), new Text("HDFS"), new Text("fs")));
        given.addToken(
                new Text("old"),
                new Token<>(new byte[1], "old".getBytes(UTF_8), AMRMTokenIdentifier.KIND_NAME, new Text()));
        given.addSecretKey(new Text("shuffle"), new byte[] {7});
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        given.writeTokenStorageToStream(new DataOutputStream(file), format);

        Launch launch = MasterCredentials.addTo(launchWith(file.toByteArray()), ATTEMPT, "new");

        Credentials read = new Credentials();
        read.readTokenStorageStream(
                new DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(launch.credentials()))));
        assertThat(read.getAllTokens())
                .map(token -> new String(token.getPassword(), UTF_8))
                .containsExactlyInAnyOrder("fs", "new");
        assertThat(read.getSecretKey(new Text("shuffle"))).containsExactly(7);
    }

    @Test
    void aFileThatClaimsAHugeFieldIsLeftAsItIs() {
        Launch launch = launchWith(new byte[] {'H', 'D', 'T', 'S', 0, 1, 0, -116, 127, -1, -1, -1});

        assertThat(MasterCredentials.addTo(launch, ATTEMPT, "new")).isEqualTo(launch);
    }

    private static Launch launchWith(byte[] credentials) {
        return Launch.of(Command.shell("true"))
                .withCredentials(Base64.getEncoder().encodeToString(credentials));
    }
}
