package dev.heddle.api;

/** An RFC 9457 problem document. Programs test {@code code}, which is stable; {@code detail} is for people. */
public record Problem(String type, String title, int status, String code, String detail) {
    public static final String INVALID = "invalid";
    public static final String NOT_FOUND = "not_found";
    public static final String CONFLICT = "conflict";
    public static final String UNAUTHENTICATED = "unauthenticated";
    public static final String FORBIDDEN = "forbidden";
    public static final String UNAVAILABLE = "unavailable";
    public static final String METHOD_NOT_ALLOWED = "method_not_allowed";
    public static final String NOT_ACCEPTABLE = "not_acceptable";
    public static final String UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type";
    public static final String TOO_LARGE = "too_large";
    /** The request's body took too long to arrive. */
    public static final String TOO_SLOW = "too_slow";
    /** A bug; the log of the server or the agent has it. */
    public static final String INTERNAL = "internal";
    /** The application is set aside, since what is stored of it cannot be read. */
    public static final String UNREADABLE = "unreadable";
    /** The server could not write a file. */
    public static final String NOT_STORED = "not_stored";
    /** The server has no room for a file, even after deleting what may go. */
    public static final String INSUFFICIENT_STORAGE = "insufficient_storage";
    /** The server could not read a log from its agent. */
    public static final String AGENT_UNREACHABLE = "agent_unreachable";
    /** The web proxy got no page from the master that it can pass on. */
    public static final String MASTER_UNREACHABLE = "master_unreachable";

    /** Outputs have expired, and the server can no longer say which. */
    public static final String OUTPUTS_EXPIRED = "outputs_expired";

    public static final String LOGS_EXPIRED = "logs_expired";
    /** The log was not collected before its node left. */
    public static final String LOGS_LOST = "logs_lost";

    public static final String LOGS_ELSEWHERE = "logs_elsewhere";

    /** The caller is over a limit of its own, and should wait. */
    public static final String TOO_MANY_REQUESTS = "too_many_requests";
    /** The server is not the leader. */
    public static final String STANDBY = "standby";
    /** The master must register again and resend its asks. */
    public static final String RESYNC = "resync";
    /** A later attempt has taken this one's place. */
    public static final String SUPERSEDED = "superseded";
    /** The application is over, so its master should exit. */
    public static final String ENDED = "ended";

    @Internal
    public static Problem of(int status, String code, String detail) {
        return new Problem("about:blank", title(status), status, code, detail);
    }

    private static String title(int status) {
        return switch (status) {
            case 307 -> "Temporary Redirect";
            case 400 -> "Bad Request";
            case 401 -> "Unauthorized";
            case 403 -> "Forbidden";
            case 404 -> "Not Found";
            case 405 -> "Method Not Allowed";
            case 406 -> "Not Acceptable";
            case 408 -> "Request Timeout";
            case 409 -> "Conflict";
            case 410 -> "Gone";
            case 413 -> "Content Too Large";
            case 415 -> "Unsupported Media Type";
            case 429 -> "Too Many Requests";
            case 502 -> "Bad Gateway";
            case 503 -> "Service Unavailable";
            case 507 -> "Insufficient Storage";
            default -> status < 500 ? "Request Refused" : "Internal Server Error";
        };
    }
}
