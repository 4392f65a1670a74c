package dev.heddle.console;

import static dev.heddle.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Health;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.Resources;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.NodeClient;
import dev.heddle.server.HeddleServer;
import dev.heddle.server.ServerOptions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The shell, the overview, queues and nodes. */
@Tag("full")
@ExtendWith(Console.Shared.class)
class ClusterPagesIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static final String SEARCH = "input[type=search]";

    private final Console console;
    private final Browser browser;

    ClusterPagesIT(Console console) {
        this.console = console;
        this.browser = console.browser;
    }

    @AfterEach
    void theBrowserLoggedNoError() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void signingInLeadsToTheViewThatWasAskedFor() {
        console.openSignedOut("/queues");
        browser.type("input[name=token]", "wrong" + Browser.ENTER);
        browser.awaitText("[role=alert]", "token");
        browser.screenshots("sign-in");

        browser.type("input[name=token]", console.adminToken + Browser.ENTER);
        browser.awaitText("main", "genomics");

        browser.press("Sign out");
        browser.awaitText("h1", "Sign in");
        assertThat(browser.script("return sessionStorage.length").asInt()).isZero();
    }

    @Test
    void aViewerIsOfferedNoDrain() {
        Token viewer = console.admin.createToken(TokenRequest.forUser(Role.VIEWER, "vera"));
        console.openAs(String.valueOf(viewer.secret()), "/nodes");
        browser.awaitText("tbody", "node-0001");
        assertThat(browser.count("tbody button")).isZero();
    }

    @Test
    void theOverviewShowsLoadAndReasonsAndItsMapWorksByKeyboard() {
        console.open("/");
        browser.awaitText("main", "Memory", "GPUs", "nodes in", "Unhealthy", "Too large", "root.prod.reports");
        browser.awaitText("main", "Out of service", "kernel upgrade", "on nodes out of service");
        eventually(() -> assertThat(browser.count(".chart svg")).isGreaterThanOrEqualTo(3));
        browser.screenshots("overview");

        browser.type("canvas", Browser.RIGHT + Browser.RIGHT);
        browser.assertHoldsStill("canvas", ".reasons strong");
        browser.awaitText(".heat-map", "node-0002", "granted");
        browser.type("canvas", Browser.ENTER);
        browser.awaitText("h1", "node-0002");

        browser.type("main", "gq");
        browser.awaitText("h1", "Queues");
    }

    @Test
    void theQueueFileIsPreviewedAndItsDraftOutlastsALinkAndAReload() {
        String inForce = console.admin.queueFile().text();
        console.open("/queues");
        browser.press("Edit the queue file");
        browser.edit("#\n".repeat(142) + "nonsense: 1\n" + inForce);
        browser.press("Preview");
        browser.awaitText("main", "No preview", "line 143");
        // The editor has elements only for the lines that are near its view.
        browser.awaitText(".refused-line", "143", "nonsense");

        String draft = inForce.replace("maxRunningApps: 1", "weight: 2")
                .replace("genomics", "biology")
                .replace("min: 50%", "min: 50.1%");
        browser.edit(draft);
        browser.press("Preview");
        browser.awaitText("main", "QUEUE_REMOVED", "biology", "because of the file");
        assertThat(browser.text("tbody tr:nth-child(2) [data-title=Guaranteed]"))
                .containsPattern("(?s)(\\S+ TiB) → \\1.*\\+3\\.\\d GiB");
        browser.screenshots("queue-file");
        browser.assertHoldsStill("form [type=submit]", "tbody .lead");
        assertThat(console.admin.queueFile().text()).isEqualTo(inForce);

        browser.press("genome-align");
        browser.awaitText("h1", "genome-align");
        browser.back();
        eventually(() -> assertThat(browser.editorText()).isEqualTo(draft));
        browser.open(browser.url());
        eventually(() -> assertThat(browser.editorText()).isEqualTo(draft));
        browser.press("Discard the changes");
        eventually(() -> assertThat(browser.editorText()).isEqualTo(inForce));
    }

    @Test
    void applyingAsksWithAFreshForecastAndSurvivesALostReply() {
        String inForce = console.admin.queueFile().text();
        console.open("/queues/file");
        // The server is shared, so what is applied is only a further queue, which goes again.
        browser.edit(inForce + "  - name: spare\n");
        assertThat(browser.text("button:disabled")).isEqualTo("Apply");
        browser.press("Preview");
        browser.press("Apply");
        browser.press("Apply");
        browser.awaitText("main", "The file is in force");

        browser.edit(inForce);
        browser.press("Preview");
        browser.awaitText("main", "Removed");
        AppId late = console.cluster.submit(
                "late", "{queue: spare, tasks: [{command: x, labels: {pool: batch}, env: {SECONDS: 600}}]}");
        browser.press("Apply");
        browser.awaitText("dialog", "strands 1 application");
        console.admin.kill(late, null);

        browser.script("""
                const real = fetch;
                window.fetch = async (url, options) => {
                  const reply = await real(url, options);
                  if (options.method !== 'PUT' || url.includes('dryRun')) return reply;
                  window.fetch = real;
                  throw new TypeError('the connection broke');
                };""");
        browser.click("dialog [type=submit]");
        browser.awaitText("dialog [role=alert]", "does not answer");
        browser.click("dialog [type=submit]");
        browser.awaitText("main", "The file is in force");
        assertThat(console.admin.queueFile().text()).isEqualTo(inForce);
    }

    @Test
    void queuesFoldAndTheLinkRemembersIt() {
        console.open("/queues");
        browser.awaitText("tbody", "etl", "genomics", "1 not admitted");
        browser.awaitText("main", "Users’ standing", "ranking");
        browser.screenshots("queues");
        browser.assertHoldsStill("button.fold", ".queue a");

        browser.click("[aria-label='Queues below root.research']");
        eventually(() -> assertThat(browser.text(".queue")).doesNotContain("genomics"));
        browser.open(browser.url());
        browser.awaitText("tbody", "etl");
        assertThat(browser.text(".queue")).doesNotContain("genomics");

        browser.type(SEARCH, "genom");
        eventually(() -> assertThat(browser.text(".queue a")).isEqualTo("root\nresearch\ngenomics"));
    }

    @Test
    void nodesArePagedFilteredAndSearched() {
        console.open("/nodes");
        browser.awaitText("tbody", "node-0049", "kernel upgrade");
        browser.screenshots("nodes");

        browser.assertHoldsStill("tbody tr:nth-child(40) a", ".state small");

        browser.press("Next");
        browser.awaitText("tbody", "node-0060");
        assertThat(browser.text("tbody")).doesNotContain("node-0001");

        browser.click(".tabs a[href$='state=UNHEALTHY']");
        browser.awaitText("tbody", console.cluster.unhealthyNode().toString(), "98% full");
        assertThat(browser.text("tbody")).doesNotContain("Running");

        browser.press("/rack-01");
        browser.awaitText(".tabs", "All 20", "Unhealthy 1");

        browser.type(SEARCH, "no-such-node");
        browser.awaitText("main", "No node matches");
    }

    @Test
    void aPageRefreshesByItself() {
        console.open("/nodes/node-0001.invalid:8042");
        browser.awaitText("main", "Last heard");
        String heard = "return document.querySelector('.facts time').dateTime";
        String before = browser.script(heard).asString();

        eventually(() -> assertThat(browser.script(heard).asString()).isNotEqualTo(before));
    }

    @Test
    void aNodeManagerThatIsGoneSaysThatBeforeItsOlderTroubles() {
        NodeId id = new NodeId("gone.invalid", 1);
        NodeClient agent = new NodeClient(Connection.to(console.url)
                .withToken(console.admin
                        .createToken(TokenRequest.forNode(TokenRequest.ANY_HOST))
                        .secret()));
        long responseId = agent.register(new NodeRegistration(
                        id,
                        null,
                        null,
                        Resources.of(1, 1),
                        Capabilities.ofNodeManager(),
                        null,
                        new Health(false, "fan broken"),
                        List.of(),
                        List.of()))
                .responseId();
        console.admin.drain(id, new DrainRequest(null, "new fan"));
        agent.unregister(id, new UnregisterRequest(responseId, List.of()));

        console.open("/nodes?search=gone");
        browser.awaitText("tbody", "fan broken", "NodeManager");
        assertThat(browser.text(".state small").lines())
                .containsExactly(
                        "Its NodeManager has shut down",
                        "Drained by admin: new fan",
                        "Its last health report: fan broken");
    }

    @Test
    void atAPhonesWidthNothingIsCutOff() {
        console.open("/");
        browser.onAPhone(() -> Map.of(
                        "/", "What is waiting",
                        "/apps?state=RUNNING", "train-ranker",
                        "/queues", "genomics",
                        "/nodes", "kernel upgrade",
                        "/submit", "Common fields")
                .forEach((view, text) -> {
                    console.go(view);
                    browser.awaitText("main", text);
                    eventually(() -> assertThat(browser.script("""
                            return [...document.querySelectorAll('nav a, td, h1, button, input, canvas')]
                              .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML)""")).as(view).isEmpty());
                }));
    }

    @Test
    void aNodeIsDrainedAndResumedAndItsReasonStaysText() {
        NodeId id = new NodeId("node-0011.invalid", 8042);
        console.open("/nodes/" + id);
        browser.awaitText("tbody", "container_");
        browser.press("Drain");
        browser.type("[name=reason]", MARKUP);
        browser.type("[name=timeout]", "soon" + Browser.ENTER);
        browser.awaitText("dialog [role=alert]", "soon");
        assertThat(browser.text("dialog [role=alert]")).startsWith("timeout");
        browser.screenshots("drain");
        browser.clear("[name=timeout]");
        browser.type("[name=timeout]", "2h" + Browser.ENTER);

        browser.awaitText("main .notice", MARKUP, "is stopped at");
        assertThat(browser.count("main img, main b")).isZero();
        assertThat(console.admin.node(id).state()).isIn(Node.State.DRAINING, Node.State.DRAINED);
        browser.screenshots("node");
        browser.assertHoldsStill(".heading button", "main .notice");

        browser.press("Change drain");
        browser.clear("[name=timeout]");
        browser.type("[name=timeout]", "3h" + Browser.ENTER);
        eventually(() -> assertThat(console.admin.node(id).drain().timeout()).hasHours(3));
        assertThat(console.admin.node(id).drain().reason()).isEqualTo(MARKUP);

        browser.press("Resume");
        browser.click("dialog [type=submit]");
        browser.awaitText("h1", "Running");
        assertThat(console.admin.node(id).drain()).isNull();
    }

    @Test
    void linksToNothingSaySo() {
        console.open("/nodes/gone:1");
        browser.awaitText("main", "Not found", "gone:1");

        browser.open(console.url + "/#/nodes/%zz");
        browser.awaitText("main", "No such page");
    }

    @Test
    void yarnsFrontPageLeadsToTheConsole() {
        console.open("/queues");
        browser.open(console.url + "/cluster");
        browser.awaitText("h1", "Overview");
    }

    @Test
    void anEmptyClusterNeedsNoSignInAndItsFiguresGoStaleWhenItStops() {
        ServerOptions options =
                new ServerOptions(0, "127.0.0.1", console.folder.resolve("empty"), false, List.of(), null);
        try (HeddleServer empty = HeddleServer.start(options)) {
            browser.open(empty.url().toString());
            browser.awaitText("main", "No nodes", "Nothing waits");
        }
        browser.script("document.dispatchEvent(new Event('visibilitychange'))");
        browser.awaitText("[role=status]", "Not updated since", "does not answer");
        browser.awaitText(".stale", "No nodes");
        browser.screenshots("stale");
    }
}
