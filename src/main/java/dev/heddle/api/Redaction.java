package dev.heddle.api;

import java.util.List;
import java.util.regex.Pattern;

/** Removes secrets, found by pattern, from text that is about to be shown or logged. */
@Internal
public final class Redaction {
    private record Rule(Pattern pattern, String replacement) {
        Rule(String pattern, String replacement) {
            this(Pattern.compile(pattern), replacement);
        }
    }

    /** Every repeat is bounded or cannot start again inside itself, so that the time stays linear. */
    private static final List<Rule> IN_URLS = List.of(
            new Rule("://[^\\s@:/]{0,256}+:[^\\s]{0,1024}@", "://***@"),
            new Rule("://[^\\s/]{1,1024}@", "://***@"),
            new Rule("(?i)(?<!\\bfile)(://[^\\s?]{1,2048}+)\\?[^\\s\"']++", "$1?***"),
            new Rule("(?i)(password=)[^\\s&;\"']++", "$1***"));

    private static final List<Rule> IN_ONE_URL =
            List.of(new Rule("(?s)^(?!file:)([\\w+.-]++://[^?]*+)\\?.+", "$1?***"));

    private static final List<Rule> IN_LOGS = List.of(
            new Rule("(?i)(authorization\"?[:= ] ?\\[?\"?(?:bearer|basic) )[\\w.~+/=-]++", "$1***"),
            // A database quotes a row, whole or cut short, in its own escapes. Where the field ends is not known.
            new Rule(
                    "(\"(?:secrets?|credentials|serviceData|token|attemptToken|nodeTokens)\\\\?\"++ ?:)[^\\r\\n]*+",
                    "$1 ***"));

    private static final int MAX_EXCERPT_CHARS = 80;
    private static final int MAX_URL_CHARS = 4096;

    private Redaction() {}

    /** The start of a user's text, fit for one line of a message. */
    public static String excerpt(String given) {
        String text = ofUrls(given.substring(0, Math.min(given.length(), MAX_URL_CHARS)));
        String start = text.length() > MAX_EXCERPT_CHARS ? text.substring(0, MAX_EXCERPT_CHARS) + "..." : text;
        return start.replaceAll("\\p{Cntrl}", "?");
    }

    /** Without the users, passwords and queries of its URLs. A query may be a signature; a file URL has none. */
    public static String ofUrls(String text) {
        return apply(IN_URLS, text);
    }

    /** For a text that is one URL, and so does not end at a space or a quote. */
    static String ofUrl(String url) {
        return apply(IN_ONE_URL, ofUrls(url));
    }

    /** For a log entry, which may quote a request or a stored record in a library's words. */
    public static String ofLog(String text) {
        return apply(IN_LOGS, ofUrls(text));
    }

    private static String apply(List<Rule> rules, String text) {
        String clean = text;
        for (Rule rule : rules) {
            clean = rule.pattern().matcher(clean).replaceAll(rule.replacement());
        }
        return clean;
    }
}
