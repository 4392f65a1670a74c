package dev.heddle.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_XML_VALUE;
import static org.springframework.http.MediaType.APPLICATION_YAML_VALUE;
import static org.springframework.http.MediaType.TEXT_PLAIN_VALUE;
import static org.springframework.http.MediaType.TEXT_XML_VALUE;

import dev.heddle.api.Forecast;
import dev.heddle.api.Headers;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueFileInfo;
import dev.heddle.api.QueueFileReply;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.server.engine.DryRuns;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows and replaces the queue file. A large one is slow to parse or format, so that is done off the dispatcher. */
@Tag(name = "Cluster", description = "Totals, nodes and queues")
@RestController
@RequestMapping("/api/v1/queues/config")
record QueueFileRoutes(ManagerEngine engine, DryRuns dryRuns) {
    private static final String DRY_RUN = "dryRun";

    @Operation(
            summary = "Show the queue file that is in force",
            description = "With `Accept: text/plain`, or a type of YAML or XML, the answer is the file's own text.")
    @GetMapping(produces = APPLICATION_JSON_VALUE)
    CompletableFuture<QueueFileInfo> showQueueFile() {
        return inForce()
                .thenApplyAsync(
                        file -> new QueueFileInfo(file.text(), file.format().label(), file.warnings(), file.toYaml()));
    }

    /** Always labelled plain text, since a browser would run a script that it found in XML. */
    @Hidden
    @GetMapping(
            produces = {
                TEXT_PLAIN_VALUE,
                APPLICATION_YAML_VALUE,
                "application/x-yaml",
                "text/yaml",
                "text/x-yaml",
                APPLICATION_XML_VALUE,
                TEXT_XML_VALUE
            })
    CompletableFuture<ResponseEntity<String>> showQueueFileText() {
        return inForce()
                .thenApply(file -> ResponseEntity.ok()
                        .contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8))
                        .body(file.text()));
    }

    /** Accepts any content type: the format is detected from the content, and a PUT always needs a CORS preflight. */
    @Operation(
            summary = "Replace the queue file",
            description = "The body is Heddle's YAML or JSON, or Hadoop's fair-scheduler.xml or capacity-scheduler.xml."
                    + " A file that is refused changes nothing, and nor does `dryRun`, whose `forecast` says"
                    + " what the file would do. The forecast is experimental.",
            requestBody =
                    @RequestBody(
                            required = true,
                            content = @Content(mediaType = APPLICATION_YAML_VALUE, schema = @Schema(type = "string"))))
    @PutMapping(produces = APPLICATION_JSON_VALUE)
    CompletableFuture<QueueFileReply> applyQueueFile(
            Caller caller,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestParam(name = DRY_RUN, defaultValue = "false") boolean dryRun,
            HttpServletRequest request)
            throws IOException {
        refuseUnknownParameters(request);
        QueueFile file = QueueFile.parse(BodyReader.read(request.getInputStream()));
        if (dryRun) {
            return dryRuns.run(caller, file).thenApply(run -> reply(file, run.warnings(), run.forecast()));
        }
        AppliedChanges.Call call = IdempotencyKeys.callOf(caller, key, "queues", file.text());
        return engine.callOnce(
                        call,
                        manager -> manager.admin().applyQueueFile(caller, file, false),
                        manager -> manager.admin().queueFile().thenApply(inForce -> List.<String>of()))
                .thenApplyAsync(warnings -> reply(file, warnings, null));
    }

    private static QueueFileReply reply(QueueFile file, List<String> further, @Nullable Forecast forecast) {
        List<String> warnings =
                Stream.concat(file.warnings().stream(), further.stream()).toList();
        return new QueueFileReply(forecast == null, file.format().label(), warnings, file.paths(), forecast);
    }

    private CompletableFuture<QueueFile> inForce() {
        return engine.read(Lane.USER, manager -> manager.admin().queueFile());
    }

    /** Refuses unknown parameters, since a mistyped {@code dryRun} would apply a file that was only to be tried. */
    private static void refuseUnknownParameters(HttpServletRequest request) {
        request.getParameterMap().forEach((name, values) -> {
            if (!name.equals(DRY_RUN) || values[0].isEmpty()) {
                throw ProblemException.invalid(
                        "the query has \"" + name + "\"; it may only be dryRun=true or dryRun=false");
            }
        });
    }
}
