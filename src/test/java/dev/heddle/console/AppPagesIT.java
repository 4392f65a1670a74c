package dev.heddle.console;

import static dev.heddle.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.busy.BusyCluster;
import dev.heddle.client.Connection;
import dev.heddle.client.MasterClient;
import dev.heddle.json.Documents;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The list of applications, one application, and the form. */
@Tag("full")
@ExtendWith(Console.Shared.class)
class AppPagesIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static final String SEARCH = "[aria-label='Name or id']";
    private static final String WAITING_TASKS = "tasks: [{command: x, labels: {pool: none}}]";

    private final Console console;
    private final Browser browser;

    AppPagesIT(Console console) {
        this.console = console;
        this.browser = console.browser;
    }

    @AfterEach
    void theBrowserLoggedNoError() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void theListIsSearchedAndPagedAndTheLinkHoldsBoth() {
        console.open("/apps");
        browser.awaitText("tbody", "clickstream-rollup", "Waiting", "Failed");
        browser.screenshots("apps");
        console.cluster.addHistory(105);

        browser.type("[aria-label=User]", "tuning");
        eventually(() -> assertThat(browser.url()).contains("user=tuning"));
        browser.awaitText("tbody", "sweep-");
        String first = browser.text("tbody tr:first-child .lead");
        browser.assertHoldsStill("tbody tr:nth-child(3) a", "tbody tr:nth-child(2) .lead");
        browser.press("Next");
        eventually(() ->
                assertThat(browser.text("tbody .lead").lines()).hasSize(50).doesNotContain(first));
        String second = browser.text("tbody .lead");
        browser.press("Next");
        eventually(() -> assertThat(browser.count("tbody tr")).isEqualTo(5));
        browser.click("tbody .lead a");
        browser.awaitText("h1", "sweep-");
        browser.back();
        browser.open(browser.url());
        eventually(() -> assertThat(browser.count("tbody tr")).isEqualTo(5));
        browser.press("Previous");
        eventually(() -> assertThat(browser.text("tbody .lead")).isEqualTo(second));

        // A click on a queue adds a filter. An id that the filters rule out is shown apart from the list.
        browser.press("default");
        AppId export = console.cluster.app("daily-export");
        browser.type(SEARCH, String.valueOf(export.number()));
        browser.awaitText(".by-id", "daily-export");
        assertThat(browser.url()).contains("user=tuning", "queue=root.default").doesNotContain("after=");
        assertThat(browser.text("tbody")).doesNotContain("daily-export");

        browser.type(SEARCH, "no-such-name");
        browser.awaitText("main", "No application matches");
        browser.press("Clear the filters");
        eventually(() -> assertThat(browser.count("tbody tr")).isEqualTo(50));
        browser.type(SEARCH, export.toString());
        browser.awaitText(".by-id", "daily-export");
    }

    @Test
    void aMasterThatReportedAFailureIsListedAsFailed() {
        Application app = console.admin.submit(
                AppSpec.builder().name("gave-up").unmanaged().build());
        MasterClient master = new MasterClient(Connection.to(console.url), app.attemptId(), app.attemptToken());
        master.register(MasterAddress.NONE);
        master.finish(new FinishRequest(FinalStatus.FAILED, "no input"));

        console.open("/apps?state=FAILED");
        browser.awaitText("tbody", "gave-up", "parse-invoices");
        browser.click("option[value=SUCCEEDED]");
        browser.awaitText("tbody", "daily-export");
        assertThat(browser.text("tbody")).doesNotContain("gave-up");
    }

    @Test
    void aFailedJobSaysWhyAndItsOwnerRerunsIt() {
        AppId id = console.cluster.app("join-sessions");
        openAs("analytics", "/apps/" + id);
        browser.awaitText("main", "Why it failed", "TASK_FAILED", "4 ran out of memory");
        browser.screenshots("app-failed");
        browser.assertHoldsStill("canvas", ".why .wrap");
        browser.press("4 failed");
        browser.awaitText("tbody", "join[3]", "Out of memory");
        browser.assertHoldsStill("tbody a", "tbody .lead");
        browser.click("tbody td:last-child a");
        browser.awaitText(".diagnostics", "used ");
        browser.awaitText("select", "join[3] ✗ out of memory");
        browser.assertHoldsStill("select", ".diagnostics");
        browser.press("Containers");
        browser.awaitText("table", "Peak memory", "join[3]");
        browser.click("summary.clip");
        browser.assertHoldsStill("summary.clip", "details[open] pre");
        browser.screenshots("app-containers");
        browser.press("Attempts");
        browser.awaitText("tbody", "The server");
        browser.press("Events");
        browser.awaitText("tbody", "Submitted");
        browser.assertHoldsStill(".tabs a", "tbody .wrap");
        browser.press("Spec");
        browser.awaitText(".editor", "name: join-sessions");

        browser.press("Rerun");
        browser.click("dialog [type=submit]");
        browser.awaitText(".facts", "Rerun of", "#" + id.number());
    }

    @Test
    void aJobIsRerunWithMoreMemory() {
        AppId id = console.cluster.app("join-sessions");
        openAs("analytics", "/apps/" + id);
        browser.press("Change the spec and rerun");
        browser.awaitText(".editor", "join-sessions");
        String spec = browser.editorText();

        browser.edit("# a mistake\nnmae: x\n" + spec);
        browser.press("Rerun");
        browser.awaitText("#refusal", "line 2", "nmae");
        browser.awaitText(".refused-line", "nmae");
        browser.edit(spec.replace("4096", "6144"));
        browser.refresh();
        browser.press("Rerun");

        browser.awaitText(".facts", "Rerun of");
        browser.press("Containers");
        browser.awaitText("tbody", "6 GiB");
    }

    @Test
    void aPipelineShowsItsGraphAndParametersAndIsHeld() {
        AppId before = console.cluster.app("whole-graph-in-memory");
        AppId id = console.cluster.submit("flo", """
                {name: tune, afterApps: [{id: %s}], tasks: [{name: fit, params: {LR: ['%s', 0.10]}, command: x},
                 {name: score, after: [fit], command: x}, {name: report, after: [fit, score], command: x}]}""".formatted(before, MARKUP));
        openAs("flo", "/apps/" + id);
        browser.awaitText(".graph", "whole-graph-in-memory", "must succeed", "2 pending", "score", "report");
        assertThat(browser.text(".graph strong").lines())
                .containsExactly("whole-graph-in-memory", "fit", "score", "report");
        browser.assertHoldsStill(".graph a", ".graph strong");
        browser.screenshots("app-pipeline");
        browser.awaitText(".why a", before.toString());

        browser.click(".graph a[href$=fit]");
        browser.awaitText("tbody", "LR=" + MARKUP, "LR=0.10");
        assertThat(browser.count("main img, main b")).isZero();

        browser.press("Hold");
        browser.click("dialog [type=submit]");
        browser.awaitText("h1", "Held");
        browser.press("Release");
        browser.click("dialog [type=submit]");
        eventually(() -> assertThat(browser.text("h1")).doesNotContain("Held"));
        console.admin.kill(id, null);
    }

    @Test
    void aServiceShowsItsAddressesAndIsScaled() {
        AppId id = console.cluster.submit("gus", """
                {name: model, tasks: [{name: serve, service: true, ports: [http], command: x, labels: {pool: batch},
                 resources: {memory: 64Mi, vcores: 0.1}, env: {SECONDS: 600}}]}""");
        openAs("gus", "/apps/" + id);
        browser.awaitText(".address", ".invalid:" + BusyCluster.FIRST_PORT);
        browser.assertHoldsStill(".tabs a", ".address");

        browser.press("Change the count");
        browser.clear("[name=count]");
        browser.type("[name=count]", "2" + Browser.ENTER);
        browser.awaitText("main", "2 of 2 running", "serve[1]");
        browser.screenshots("app-service");
        console.admin.kill(id, null);
    }

    @Test
    void aJobBehindTasksWithTimeoutsHasAnExpectedStart() {
        NodeId node = new NodeId("node-0002.invalid", 8042);
        console.admin.change(node, read("resources: {licence: 1}", NodeChange.class));
        String spec =
                "tasks: [{command: x, timeout: 2h, resources: {memory: 64Mi, vcores: 0.1, licence: 1}, env: {SECONDS: 7200}}]";
        AppId first = console.cluster.submit("hal", spec);
        eventually(() -> assertThat(console.admin.app(first).containers()).isOne());
        AppId second = console.cluster.submit("hal", spec);

        openAs("hal", "/apps/" + second);
        browser.awaitText(".why", "Expected to start in ", "if the running tasks use their whole timeouts");
        console.admin.kill(second, null);
        console.admin.kill(first, null);
        console.admin.change(node, NodeChange.RESET);
    }

    @Test
    void aScheduleIsPausedAndDeleted() {
        AppSpec spec = read(WAITING_TASKS, AppSpec.class);
        console.admin.schedules().create(new ScheduleSpec("leap-day", "0 2 29 2 *", "Europe/Berlin", false, spec));
        console.open("/schedules");
        browser.awaitText("tbody", "leap-day", "0 2 29 2 *", "Europe/Berlin", "None yet");
        browser.assertHoldsStill("tbody button", "tbody code");

        browser.press("Pause");
        browser.click("dialog [type=submit]");
        browser.awaitText("tbody", "Paused", "Resume");
        browser.press("Delete");
        browser.click("dialog [type=submit]");
        browser.awaitText("main", "No schedules");
    }

    @Test
    void aWaitingJobIsMovedAndKilledAndItsNameStaysText() {
        AppId id = console.cluster.submit("ana", "{name: '%s', %s}".formatted(MARKUP, WAITING_TASKS));
        openAs("ana", "/apps/" + id);
        browser.awaitText("main", MARKUP, "Why it waits", "NO_MATCHING_NODE", "No containers");

        browser.press("Move");
        browser.click("dialog [type=submit]");
        browser.awaitText("dialog [role=alert]", "Give another queue");
        browser.type("[name=queue]", "nowhere");
        browser.refresh();
        browser.type("[name=queue]", Browser.ENTER);
        browser.awaitText("dialog [role=alert]", "nowhere");
        browser.screenshots("app-move");
        browser.clear("[name=queue]");
        browser.type("[name=queue]", "root.research.ml" + Browser.ENTER);
        browser.awaitText(".facts", "root.research.ml");
        browser.awaitText("#outcome", MARKUP + " is in root.research.ml");

        browser.press("Kill");
        browser.type("[name=reason]", MARKUP + Browser.ENTER);
        browser.awaitText(".why", "KILLED", MARKUP);
        assertThat(browser.count("main img, main b")).isZero();
        assertThat(console.admin.app(id).state()).isEqualTo(Application.State.KILLED);
    }

    @Test
    void anotherUserIsToldWhatIsNotTheirs() {
        openAs("bo", "/apps/" + console.cluster.app("parse-invoices") + "?tab=logs");
        browser.awaitText("main", "Only its owner and administrators");
        browser.awaitText(".view", "Only its owner, finance, and administrators may see its logs");
        assertThat(browser.text("main")).doesNotContain("ValueError", "Rerun", "Download", "Spec");

        browser.open(console.url + "/#/apps/999999");
        browser.awaitText("main", "Not found");
    }

    @Test
    void theTimelineOfThousandsOfContainersWorksByKeyboard() {
        AppId id = console.cluster.submit("etl", """
                {name: tile-render, queue: etl, tasks: [{name: tile, count: 2100, maxParallel: 600, retries: 9, command: x,
                 resources: {memory: 256Mi, vcores: 0.1}, labels: {pool: batch}, env: {SECONDS: 1, FAIL: 0.02}}]}""");
        console.admin.awaitEnd(id);
        long containers = console.admin.containers(id).stream().count();
        console.open("/apps/" + id);
        browser.awaitText("h2", "%d,%03d containers".formatted(containers / 1000, containers % 1000));
        browser.screenshots("app-thousands");

        browser.type("canvas", Browser.RIGHT + Browser.RIGHT + "+");
        browser.refresh();
        browser.awaitText(".timeline-caption", "tile[1]");
        assertThat(browser.url()).contains("from=", "to=");
        browser.type("canvas", Browser.ENTER);
        eventually(() -> assertThat(browser.url()).contains("tab=logs", "container=container_"));

        console.open("/apps/" + console.cluster.app("clickstream-rollup"));
        browser.awaitText("main", "running", "asked against peak");
        browser.screenshots("app-running");
    }

    @Test
    void aRefusalIsShownAndALostAnswerDoesNotSubmitTwice() {
        openAs("cy", "/submit");
        browser.edit("name: once\ntasks:\n  - comand: echo\n");
        browser.press("Submit");
        browser.awaitText("#refusal", "refused", "comand");
        browser.screenshots("submit");

        browser.edit("{name: once, " + WAITING_TASKS + "}");
        submitAndLoseTheAnswer();
        browser.open(browser.url());
        browser.click("form [type=submit]");
        browser.awaitText("h1", "once");

        List<Application> submitted =
                console.admin.apps(AppFilter.ALL.ofUser("cy")).toList();
        assertThat(submitted).hasSize(1);
        console.admin.kill(submitted.get(0).id(), null);
    }

    @Test
    void anEditAfterALostAnswerIsNotSubmittedWithoutAWarning() {
        openAs("di", "/submit");
        browser.edit("{name: first, " + WAITING_TASKS + "}");
        submitAndLoseTheAnswer();
        browser.edit("{name: second, " + WAITING_TASKS + "}");
        browser.press("Submit");
        browser.awaitText("#refusal", "An earlier version");

        List<Application> submitted =
                console.admin.apps(AppFilter.ALL.ofUser("di")).toList();
        assertThat(submitted).extracting(Application::name).containsExactly("first");
        console.admin.kill(submitted.get(0).id(), null);
    }

    @Test
    void aDraftWithSecretsStaysOutOfTheBrowsersStorage() {
        openAs("auth0|<b>42", "/submit");
        browser.edit("secrets: {KEY: hunter2}");

        assertThat(browser.script("return JSON.stringify([{...sessionStorage}, {...localStorage}])")
                        .asString())
                .contains("heddle.draft")
                .doesNotContain("hunter2");
        browser.awaitText("#session", "auth0|<b>42");
        console.go("/apps");
        browser.awaitText("h1", "Applications");
        console.go("/submit");
        browser.awaitText("h1", "Submit");
        eventually(() -> assertThat(browser.editorText()).contains("hunter2"));
        assertThat(browser.script("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")
                        .asBoolean())
                .as("a reload goes ahead unasked")
                .isFalse();
        browser.press("Discard the changes");
    }

    @Test
    void aRevokedTokenIsExplainedAndTakesTheDraftsWithIt() {
        Token token = console.admin.createToken(TokenRequest.forUser(Role.USER, "eve"));
        console.openAs(String.valueOf(token.secret()), "/submit");
        browser.typeInEditor("secrets: {KEY: hunter2}");
        eventually(() -> assertThat(browser.editorText()).endsWith("hunter2}"));
        console.go("/apps/" + console.cluster.app("train-ranker"));
        browser.awaitText("main", "asked against peak");

        console.admin.revokeToken(token.id());
        browser.script("document.dispatchEvent(new Event('visibilitychange'))");
        browser.awaitText(".sign-in [role=alert]", "token");
        assertThat(browser.script("return sessionStorage.length").asInt()).isZero();

        console.go("/submit");
        browser.type(
                "input[name=token]",
                console.admin
                                .createToken(TokenRequest.forUser(Role.USER, "eve"))
                                .secret()
                        + Browser.ENTER);
        eventually(() -> assertThat(browser.editorText()).contains("hello").doesNotContain("hunter2"));
    }

    private static <T> T read(String yaml, Class<T> type) {
        return Documents.read(yaml.getBytes(StandardCharsets.UTF_8), type);
    }

    private void submitAndLoseTheAnswer() {
        browser.script("""
                const real = fetch;
                window.fetch = async (...call) => {
                  window.fetch = real;
                  await real(...call);
                  throw new TypeError('the connection broke');
                };""");
        browser.press("Submit");
        browser.awaitText("#refusal", "may or may not");
    }

    private void openAs(String user, String view) {
        TokenRequest request = TokenRequest.forUser(Role.USER, user);
        console.openAs(String.valueOf(console.admin.createToken(request).secret()), view);
    }
}
