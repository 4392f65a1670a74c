package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Grant;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.hadoop.tokens.HadoopNodeKeys;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.master.AppOwner;
import dev.heddle.token.ContainerToken;
import dev.heddle.token.NodeToken;
import dev.heddle.token.Signer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignedGrantTokensTest {
    private static final AttemptId ATTEMPT = new AppId(17, 1).attempt(1);
    private static final NodeId NODE = new NodeId("n1", 8042);
    private static final Resources SIZE = Resources.of(512, 1);
    private static final long EXPIRY_MS = 60_000;

    private final ClusterIdentity identity = new TestCluster().rm.keys().identity();

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 3", "1, 3"})
    void hadoopsTokensHaveTheKeyOfHeddlesOrElseTheNewest(int signedWith, int expected) throws Exception {
        Random random = new Random(1);
        List<Signer> signers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            signers.add(new Signer(identity.keyFor(NODE)));
            // The first key is dropped.
            identity.roll(0, random, Set.of(2));
        }
        signers.add(new Signer(identity.keyFor(NODE)));
        Signer signer = signers.get(signedWith - 1);
        ClusterKeys keys = new ClusterKeys();
        keys.use(identity);
        SignedGrantTokens tokens = new SignedGrantTokens(keys, null, ATTEMPT, new AppOwner("ana", YarnOptions.NONE));
        ContainerId id = new ContainerId(1, ATTEMPT, 2);
        String granted = new ContainerToken(EXPIRY_MS, NODE, id, "ana", SIZE).sign(signer);
        HadoopNodeKeys wanted = new HadoopNodeKeys(identity.keyFor(NODE, expected));

        Token forNode = tokens.forNode(NODE, "http://n1:8042", new NodeToken(1, EXPIRY_MS, NODE, ATTEMPT).sign(signer));
        ContainerTokenIdentifier forContainer = BuilderUtils.newContainerTokenIdentifier(tokens.forContainer(
                new Grant(id, "ask", NODE, "http://n1:8042", SIZE, 0, Locality.OFF_SWITCH, granted),
                Container.newInstance(null, null, null, YarnRecords.toYarn(SIZE), Priority.newInstance(0), null)));

        assertThat(forNode).isEqualTo(wanted.nmToken(ATTEMPT, NODE, "ana"));
        assertThat(forContainer.getMasterKeyId()).isEqualTo(wanted.id());
        assertThat(forContainer.getExpiryTimeStamp()).isEqualTo(EXPIRY_MS);
    }
}
