package dev.coppice.worker.output;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes untrusted text safe to print: it can move no cursor, set no title and reorder no line. */
public final class TerminalText {
    private static final Pattern ESCAPES =
            Pattern.compile("\\e\\[[0-?]*+[ -/]*+[@-~]|\\e[\\]PX^_][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|\\e[ -/]*+[0-~]");

    private static final int MOST_NAMED = 5;

    private TerminalText() {}

    /** Drops escape sequences and control characters, keeping newlines and tabs. */
    public static String plain(String text) {
        // Every byte of every log passes here, so the pattern is tried only where a control character stands.
        int at = nextControl(text, 0);
        if (at == text.length()) {
            return text;
        }
        StringBuilder plain = new StringBuilder(text.length()).append(text, 0, at);
        Matcher escape = ESCAPES.matcher(text);
        while (at < text.length()) {
            int after = escape.region(at, text.length()).lookingAt() ? escape.end() : at + 1;
            at = nextControl(text, after);
            plain.append(text, after, at);
        }
        return plain.toString();
    }

    private static int nextControl(String text, int from) {
        int at = from;
        while (at < text.length() && !isControl(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isControl(char c) {
        if (c < 0x7F) {
            return c < ' ' && c != '\n' && c != '\t';
        }
        boolean reordersText = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        return c <= 0x9F || reordersText;
    }

    /** As {@link #plain}, on one line of at most {@code longest} characters. */
    public static String line(String text, int longest) {
        return shorten(plain(text).strip().replaceAll("\\s+", " "), longest);
    }

    /** The first few names, fit for one line, and how many more there are. */
    public static String firstFew(List<String> names) {
        return names.stream().limit(MOST_NAMED).map(name -> line(name, 100)).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMED ? " and " + (names.size() - MOST_NAMED) + " more" : "");
    }

    public static String shorten(String text, int longest) {
        return text.codePointCount(0, text.length()) <= longest
                ? text
                : text.substring(0, text.offsetByCodePoints(0, longest - 1)) + "…";
    }
}
