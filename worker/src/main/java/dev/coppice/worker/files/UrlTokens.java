package dev.coppice.worker.files;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the token that some package registries take as a part of their URL's path. */
public final class UrlTokens {
    private static final Pattern LONG_SEGMENT = Pattern.compile("(?<=[^/]/|^/)[\\w-]{16,}+(?=[/\\s]|$)");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern CHANGE_OF_KIND = Pattern.compile("[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])");
    private static final String BEFORE_A_UUID = "/auth/";

    private UrlTokens() {}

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

    private static boolean isRandom(String name) {
        return CHANGE_OF_KIND.matcher(name).results().count() >= Math.max(4, name.length() / 6);
    }
}
