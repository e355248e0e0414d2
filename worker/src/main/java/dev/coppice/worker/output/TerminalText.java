package dev.coppice.worker.output;

import java.util.regex.Pattern;

/** Makes untrusted text safe to print: it can move no cursor, set no title and reorder no line. */
public final class TerminalText {
    private static final Pattern ESCAPES =
            Pattern.compile("\\e\\[[0-?]*+[ -/]*+[@-~]|\\e[\\]PX^_][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|\\e[ -/]*+[0-~]");
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");

    private TerminalText() {}

    /** Drops escape sequences and control characters, keeping newlines and tabs. */
    public static String plain(String text) {
        return CONTROLS.matcher(ESCAPES.matcher(text).replaceAll("")).replaceAll("");
    }

    /** As {@link #plain}, on one line of at most {@code longest} characters. */
    public static String line(String text, int longest) {
        return shorten(plain(text).strip().replaceAll("\\s+", " "), longest);
    }

    public static String shorten(String text, int longest) {
        return text.codePointCount(0, text.length()) <= longest
                ? text
                : text.substring(0, text.offsetByCodePoints(0, longest - 1)) + "…";
    }
}
