package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Headers;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class AuditRoutesTest {
    private static final String JOB = """
            {"name": "audited", "tasks": [{"name": "t", "command": "echo hush", "env": {"A": "hush"},
              "secrets": {"B": "hush"}, "resources": {"audited": 1}}]}""";

    @Test
    void anApplicationsChangesAreListedNewestFirstWithoutItsSecrets(Api api) {
        String[] ada = {Headers.USER, "audit-ada", Headers.IDEMPOTENCY_KEY, "once"};
        AppId id = api.post("apps", JOB, ada).as(Application.class).id();
        api.post("apps", JOB, ada).as(Application.class);
        api.send("PATCH", "apps/" + id, "{\"priority\": 3}", ada).as(Application.class);
        api.post("apps/" + id + "/kill", "{\"reason\": \"two\\nlines\"}", Headers.USER, "audit-ops");
        api.post("apps/" + id + "/kill", "{}", Headers.USER, "audit-ops").as(Application.class);
        AppId again = api.post("apps/" + id + "/rerun", "{}", Headers.USER, "audit-ada")
                .as(Application.class)
                .id();
        api.post("apps/" + again + "/kill");

        assertThat(list(api, "target=" + id.number()))
                .extracting(AuditEntry::user, AuditEntry::action, AuditEntry::detail)
                .containsExactly(
                        tuple("audit-ops", "app.kill", "owner audit-ada; two lines"),
                        tuple("audit-ada", "app.change", "priority 3"),
                        tuple("audit-ada", "app.submit", "queue root.default; name audited"));
        Page<AuditEntry> first =
                api.get("audit?user=audit-ada&action=app&limit=1").page(AuditEntry.class);
        assertThat(first.items().get(0).action()).isEqualTo("app.rerun");
        assertThat(list(api, "user=audit-ada&after=" + first.next())).hasSize(2);
        assertThat(list(api, "user=audit-ada&action=app.submit&from=2000-01-01"))
                .hasSize(1);
        assertThat(list(api, "user=audit-ada&to=2000-01-01")).isEmpty();
        assertThat(api.get("audit?user=audit-ada").body()).doesNotContain("hush");
        assertThat(api.get("audit?after=x").problem(400)).contains("after");
    }

    @Test
    void whatAdministratorsChangeIsListed(Api api) {
        String[] root = {Headers.USER, "audit-root"};
        try (FakeNode node = new FakeNode(api, new NodeId("audited", 1), null, "audited-node")) {
            api.post("nodes/" + node.id + "/drain", "{\"reason\": \"new disk\"}", root);
            api.post("nodes/" + node.id + "/resume", "", root);
            api.send("PATCH", "nodes/" + node.id, "{\"labels\": {\"disk\": \"ssd\"}}", root);
        }
        api.send("PUT", "hosts", "{\"exclude\": [\"audited-away\"]}", root);
        api.send("PUT", "hosts", "{}", root);
        String queues = api.get("queues/config", "Accept", "text/plain").body();
        api.send("PUT", "queues/config?dryRun=true", queues, root);
        api.send("PUT", "queues/config", queues, root);
        api.post("keys/roll", "", root);

        List<AuditEntry> entries = list(api, "user=audit-root");
        assertThat(entries)
                .extracting(AuditEntry::action)
                .containsExactly(
                        "key.roll",
                        "queues.apply",
                        "hosts.set",
                        "hosts.set",
                        "node.change",
                        "node.resume",
                        "node.drain");
        assertThat(entries)
                .extracting(AuditEntry::detail)
                .contains("new disk", "labels disk=ssd", "excluded audited-away", "no longer excluded audited-away");
    }

    @Test
    void refusedChangesAreListedWithNothingOfWhatWasSent(Api api) {
        String[] eve = {Headers.USER, "audit-eve"};
        api.post("apps", "{\"hush\": 1}", eve).problem(400);
        api.post("nodes/nowhere:1/drain", "{}", eve).problem(404);
        api.post("tokens/hush_0123456789abcdef/revoke", "", eve).problem(404);

        await().atMost(Duration.ofMinutes(1))
                .until(() -> list(api, "user=audit-eve&refused=true").size() == 3);
        assertThat(list(api, "user=audit-eve"))
                .extracting(AuditEntry::action, AuditEntry::target, AuditEntry::detail)
                .containsExactlyInAnyOrder(
                        tuple("token.revoke", null, "404 Not Found; from 127.0.0.1"),
                        tuple("node.drain", "nowhere:1", "404 Not Found; from 127.0.0.1"),
                        tuple("app.submit", null, "400 Bad Request; from 127.0.0.1"));
    }

    @Test
    void aRefusedChangeIsListedHoweverItsPathIsWritten(Api api) {
        String[] sam = {Headers.USER, "audit-sam"};
        api.post("/api//v1/nodes/slashes:1/drain", "{}", sam).problem(404);
        api.post("/api/v1/apps/../nodes/dots:1/drain", "{}", sam).problem(404);
        api.post("/api/v1/./nodes/100%25/drain", "{}", sam).problem(404);

        await().atMost(Duration.ofSeconds(20))
                .until(() -> list(api, "user=audit-sam&refused=true").size() == 3);
        assertThat(list(api, "user=audit-sam&action=node.drain"))
                .extracting(AuditEntry::target)
                .containsExactlyInAnyOrder("slashes:1", "dots:1", null);
    }

    private static List<AuditEntry> list(Api api, String query) {
        return api.get("audit?" + query).page(AuditEntry.class).items();
    }
}
