package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.hadoop.masters.MasterProtocol;
import dev.heddle.hadoop.records.MinimumAllocations;
import dev.heddle.manager.master.AppOwner;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.junit.jupiter.api.Test;

class SignedGrantTokensTest {
    @Test
    void aMasterThatRegistersGetsItsSubmissionsAccessLists() throws Exception {
        AttemptId attempt = new AppId(1_700_000_000_000L, 1).attempt(1);
        AppOwner owner = new AppOwner("ann", new YarnOptions(Map.of("VIEW_APP", "bob analysts"), null, null, false));
        try (ScriptedServer server = new ScriptedServer()) {
            server.answer(Answer.json(
                    new RegisterReply(1, "root.default", Resources.of(512, 1), List.of(), Map.of(), Map.of(), null)));
            MasterProtocol master = new MasterProtocol(
                    new ApplicationMaster(server.connection(), attempt, "secret"),
                    id -> {
                        throw ProblemException.notFound("no such node");
                    },
                    () -> new byte[1],
                    new SignedGrantTokens(null, null, attempt, owner),
                    new MinimumAllocations());

            assertThat(master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, null))
                            .getApplicationACLs())
                    .isEqualTo(Map.of(ApplicationAccessType.VIEW_APP, "bob analysts"));
        }
    }
}
