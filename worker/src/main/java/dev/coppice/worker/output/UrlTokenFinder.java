package dev.coppice.worker.output;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the token that some registries, services and webhooks take as a part of their URL's path. */
public final class UrlTokenFinder {
    /** Stands in a URL where its token was. */
    public static final String LEFT_OUT = "token-left-out";

    private static final Pattern LONG_SEGMENT = Pattern.compile("(?<=[^/]/|^/|\\d:)[\\w-]{16,}+(?=[/\\s?#,;]|$)");
    private static final Pattern COMMIT_OR_ADDRESS = Pattern.compile("(0x)?\\p{XDigit}{40}");
    private static final Pattern PATH_TO_A_CODE = Pattern.compile(
            "://[^/\\s]++/((?:[\\w@:-]++/){0,20}(?=[\\w-]*\\d)(?=[\\w-]*[A-Za-z])[\\w-]{6,}+)/?(?=[\\s?#]|$)");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern CHANGE_OF_KIND = Pattern.compile("[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])");
    private static final String BEFORE_A_UUID = "/auth/";

    private UrlTokenFinder() {}

    /** The segments that are long and random. A UUID is usually a feed's id. */
    public static List<String> in(String url) {
        return LONG_SEGMENT
                .matcher(url)
                .results()
                .filter(segment -> UUID.matcher(segment.group()).matches()
                        ? url.startsWith(BEFORE_A_UUID, segment.start() - BEFORE_A_UUID.length())
                        : isRandom(segment.group()))
                .map(MatchResult::group)
                .toList();
    }

    /** As {@link #in}, but a link to a commit or a blockchain address holds none. */
    public static List<String> inService(String url) {
        return in(url).stream()
                .filter(COMMIT_OR_ADDRESS.asMatchPredicate().negate())
                .toList();
    }

    /** Whoever knows a webhook's path can call it, so a path that ends in a short code or a UUID is a token too. */
    public static List<String> inWebhook(String url) {
        List<String> tokens = in(url);
        return tokens.isEmpty()
                ? PATH_TO_A_CODE
                        .matcher(url)
                        .results()
                        .map(path -> path.group(1))
                        .toList()
                : tokens;
    }

    private static boolean isRandom(String name) {
        return CHANGE_OF_KIND.matcher(name).results().count() >= Math.max(4, name.length() / 6);
    }
}
