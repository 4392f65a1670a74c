package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_OCTET_STREAM_VALUE;

import dev.heddle.api.FileLimits;
import dev.heddle.api.Identity;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Upload;
import dev.heddle.manager.Caller;
import dev.heddle.server.files.FileSettings;
import dev.heddle.server.files.Uploads;
import dev.heddle.store.BlobStore;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;

/** The files that users upload for their containers. */
@Tag(name = "Files")
@RestController
@RequestMapping("/api/v1/files")
final class FileRoutes {
    private final Uploads uploads;
    private final Transfers transfers;
    private final FileSettings settings;

    FileRoutes(Uploads uploads, Transfers transfers, FileSettings settings) {
        this.uploads = uploads;
        this.transfers = transfers;
        this.settings = settings;
    }

    @Operation(summary = "Upload a file", description = "The answer's `source` names it in a launch's `files`.")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = APPLICATION_OCTET_STREAM_VALUE,
                            schema = @Schema(type = "string", format = "binary")))
    @PostMapping(produces = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    WebAsyncTask<Upload> uploadFile(Caller caller, HttpServletRequest request) {
        long maxBytes = settings.limits().maxUploadBytes();
        if (request.getContentLengthLong() > maxBytes) {
            throw tooLarge();
        }
        return transfers.receive(request, APPLICATION_OCTET_STREAM_VALUE, body -> {
            try {
                return uploads.add(caller, body, maxBytes);
            } catch (BlobStore.TooLargeException e) {
                throw tooLarge();
            }
        });
    }

    @Operation(summary = "Show how large uploads and outputs may be")
    @GetMapping(path = "/limits", produces = APPLICATION_JSON_VALUE)
    FileLimits showFileLimits() {
        return settings.limits();
    }

    @Operation(
            summary = "Download an upload",
            description = "From the byte `offset`. HEAD tells whether it is there. A node names the `user` that it"
                    + " fetches for, and gets only what that user has uploaded.")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content =
                    @Content(
                            mediaType = APPLICATION_OCTET_STREAM_VALUE,
                            schema = @Schema(type = "string", format = "binary")))
    @GetMapping("/{sha256}")
    WebAsyncTask<@Nullable Void> downloadFile(
            Caller caller,
            @PathVariable String sha256,
            @RequestParam(defaultValue = "0") long offset,
            @RequestParam(required = false) @Nullable String user,
            HttpServletRequest request,
            HttpServletResponse response) {
        if (!Upload.isDigest(sha256)) {
            throw ProblemException.invalid("\"" + sha256 + "\" is not a SHA-256; give 64 lower-case hex digits");
        }
        boolean head = request.getMethod().equals("HEAD");
        return transfers.<@Nullable Void>run(() -> {
            Upload upload = find(caller, sha256, user).orElseThrow(() -> unknown(sha256));
            long length = upload.size() - Parameters.within("offset", offset, 0, upload.size());
            if (head) {
                Transfers.describe(length, response);
            } else {
                Transfers.send(uploads.open(upload, offset).orElseThrow(() -> unknown(sha256)), length, response);
            }
            return null;
        });
    }

    private ProblemException tooLarge() {
        return Problems.refusal(
                413,
                "the file is larger than " + settings.maxUploadSize()
                        + "; name it by a URL that the nodes can reach, or raise heddle.files.max-upload-size");
    }

    /** A master's launches reach a node unchecked, so a node has only the rights of the user that it fetches for. */
    private Optional<Upload> find(Caller caller, String sha256, @Nullable String user) throws IOException {
        if (caller.role() != Identity.Role.NODE) {
            return uploads.find(caller, sha256);
        }
        if (user == null) {
            throw ProblemException.invalid("a node must name its container's user: add ?user=NAME");
        }
        return uploads.findOf(user, sha256);
    }

    private static ProblemException unknown(String sha256) {
        return ProblemException.notFound("no upload has the SHA-256 " + sha256 + "; POST it to /api/v1/files");
    }
}
