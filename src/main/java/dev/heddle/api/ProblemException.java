package dev.heddle.api;

import java.util.Optional;
import java.util.function.Supplier;

/** A refused request. Servers answer with its {@link Problem}, and clients throw it again on their side. */
public final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;

    public ProblemException(int status, String code, String detail) {
        super(detail);
        this.status = status;
        this.code = code;
    }

    @Internal
    public static ProblemException invalid(String detail) {
        return new ProblemException(400, Problem.INVALID, detail);
    }

    @Internal
    public static ProblemException unauthenticated(String detail) {
        return new ProblemException(401, Problem.UNAUTHENTICATED, detail);
    }

    @Internal
    public static ProblemException forbidden(String detail) {
        return new ProblemException(403, Problem.FORBIDDEN, detail);
    }

    @Internal
    public static ProblemException notFound(String detail) {
        return new ProblemException(404, Problem.NOT_FOUND, detail);
    }

    @Internal
    public static ProblemException conflict(String detail) {
        return new ProblemException(409, Problem.CONFLICT, detail);
    }

    @Internal
    public static ProblemException unavailable(String detail) {
        return new ProblemException(503, Problem.UNAVAILABLE, detail);
    }

    @Internal
    public static ProblemException tooLarge(String detail) {
        return new ProblemException(413, Problem.TOO_LARGE, detail);
    }

    @Internal
    public static ProblemException tooMany(String detail) {
        return new ProblemException(429, Problem.TOO_MANY_REQUESTS, detail);
    }

    @Internal
    public static ProblemException noRoom(String detail) {
        return new ProblemException(507, Problem.INSUFFICIENT_STORAGE, detail);
    }

    /** Turns what a parser or a record's constructor refuses into a 400. */
    @Internal
    public static <T> T checked(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    /** The call's result, or empty if it is refused with this status. */
    @Internal
    public static <T> Optional<T> unless(int status, Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (ProblemException e) {
            if (e.status != status) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Whether the same request may well succeed after a pause. */
    public boolean isBusy() {
        return status == 429 || status == 503;
    }

    public int status() {
        return status;
    }

    public String code() {
        return code;
    }

    public Problem problem() {
        return Problem.of(status, code, String.valueOf(getMessage()));
    }
}
