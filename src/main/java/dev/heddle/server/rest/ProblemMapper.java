package dev.heddle.server.rest;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.HttpRequestMethodNotSupportedException;
import org.springframework.web.bind.MissingPathVariableException;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.util.DisconnectedClientHelper;
import org.springframework.web.util.WebUtils;

/** Turns whatever a request throws into a problem document. */
@ControllerAdvice
final class ProblemMapper {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemMapper.class);

    @ExceptionHandler
    void handle(Exception failure, HttpServletRequest request, HttpServletResponse response) throws Exception {
        if (response.isCommitted()) {
            // Tomcat then drops the connection, which is the only way left to signal an incomplete body.
            throw failure;
        }
        response.reset();
        if (failure instanceof ErrorResponse known) {
            known.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
        }
        write(response, problem(failure, request));
    }

    static void write(HttpServletResponse response, Problem problem) throws IOException {
        response.setStatus(problem.status());
        if (problem.status() == HttpServletResponse.SC_SERVICE_UNAVAILABLE
                || problem.code().equals(Problem.TOO_MANY_REQUESTS)) {
            if (!response.containsHeader(HttpHeaders.RETRY_AFTER)) {
                response.setHeader(HttpHeaders.RETRY_AFTER, "1");
            }
        } else if (problem.status() == HttpServletResponse.SC_UNAUTHORIZED
                && !response.containsHeader(HttpHeaders.WWW_AUTHENTICATE)) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        }
        BrowserGuard.forbidSniffing(response);
        ProblemWriter other = WebUtils.getNativeResponse(response, ProblemWriter.class);
        if (other != null) {
            other.write(problem);
            return;
        }
        byte[] body = Json.write(problem);
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    /** For an error that Spring or Tomcat found, and so has no code of its own. */
    static Problem of(int status, String detail) {
        String code = switch (status) {
            case 403 -> Problem.FORBIDDEN;
            case 404 -> Problem.NOT_FOUND;
            case 405 -> Problem.METHOD_NOT_ALLOWED;
            case 406 -> Problem.NOT_ACCEPTABLE;
            case 413 -> Problem.TOO_LARGE;
            case 415 -> Problem.UNSUPPORTED_MEDIA_TYPE;
            case 503 -> Problem.UNAVAILABLE;
            default -> status < 500 ? Problem.INVALID : Problem.INTERNAL;
        };
        return Problem.of(status, code, detail);
    }

    static ProblemException refusal(int status, String detail) {
        return new ProblemException(status, of(status, detail).code(), detail);
    }

    static ProblemException missingBody() {
        return refusal(400, "the body is missing or was cut short; send a JSON document");
    }

    static Problem unexpected(Throwable failure, HttpServletRequest request) {
        if (!DisconnectedClientHelper.isClientDisconnectedException(failure)) {
            LOG.error("{} {} failed", request.getMethod(), request.getRequestURI(), failure);
        }
        return of(500, "the server failed; its log says why");
    }

    static Problem problem(Throwable failure, HttpServletRequest request) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ProblemException refused) {
                return refused.problem();
            }
            if (cause instanceof InvalidParameterException) {
                return of(400, "the query is malformed or too long; write a % in a value as %25");
            }
            if (cause instanceof RejectedExecutionException) {
                return of(503, "the server has more requests than it can take; try again");
            }
        }
        if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            return of(400, mismatch.getName() + ": " + mistake(mismatch));
        }
        if (failure instanceof MissingPathVariableException missing) {
            return of(400, missing.getVariableName() + " is empty");
        }
        if (failure instanceof HttpMessageNotReadableException) {
            boolean yaml = String.valueOf(request.getContentType()).contains("yaml");
            return yaml
                    ? of(400, "the YAML document is empty or was cut short")
                    : missingBody().problem();
        }
        if (failure instanceof ErrorResponse known && known.getStatusCode().is4xxClientError()) {
            return of(known.getStatusCode().value(), detail(known, request));
        }
        return unexpected(failure, request);
    }

    private static String mistake(MethodArgumentTypeMismatchException mismatch) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(mismatch);
        return cause instanceof NumberFormatException
                ? "\"" + mismatch.getValue() + "\" is not a whole number, or is too large"
                : String.valueOf(cause.getMessage());
    }

    private static String detail(ErrorResponse failure, HttpServletRequest request) {
        if (failure instanceof HttpRequestMethodNotSupportedException wrong) {
            return request.getRequestURI() + " takes " + wrong.getSupportedHttpMethods() + ", not " + wrong.getMethod();
        }
        if (failure instanceof HttpMediaTypeNotSupportedException) {
            return "Content-Type is \"" + request.getContentType() + "\"; send application/json";
        }
        return failure.getStatusCode().value() == HttpServletResponse.SC_NOT_FOUND
                ? "there is no route " + request.getRequestURI() + "; /swagger-ui.html lists those that exist"
                : String.valueOf(failure.getBody().getDetail());
    }
}
