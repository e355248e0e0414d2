package dev.coppice.orchestrator.review;

import java.util.List;
import java.util.regex.Pattern;

/** Reads the lines of a file that are code. */
final class CodeCommentStripper {
    private static final String STRING = "(`[^`\\n]*+`|\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])*+')|";
    private static final Pattern SLASHES = Pattern.compile(STRING + "//[^\\n]*+|/\\*(?s:.*?)(?:\\*/|\\z)");
    private static final Pattern HASH = Pattern.compile(STRING + "(?<!\\S)#(?!!)[^\\n]*+");
    private static final Pattern MORE_SPACE = Pattern.compile(STRING + "(?<=\\S ) ++");
    private static final Pattern DOCSTRING = Pattern.compile("(?s)(?:\\A|(?<=:\\n))\\s*+r?(\"\"\"|'{3}).*?\\1");

    private CodeCommentStripper() {}

    /** Without comments, blank lines and repeated spaces. A file of no known language has no comments. */
    static List<String> of(String path, String text) {
        String code = path.endsWith(".py") ? DOCSTRING.matcher(text).replaceAll("") : text;
        if (path.matches(
                "(?s).*\\.([cm]?[jt]sx?|java|kts?|scala|groovy|gradle|go|rs|c|h|cc|cpp|hpp|cs|swift|php|dart|s?css|zig)")) {
            code = without(SLASHES, code);
        } else if (path.matches(
                "(?s).*(\\.(py|rb|sh|bash|pl|exs?|ya?ml|toml|cfg|cmake|mk|[rR])|Makefile|Dockerfile|CMakeLists\\.txt)")) {
            code = without(HASH, code);
        }
        return code.lines()
                .map(String::stripTrailing)
                .filter(line -> !line.isEmpty())
                .toList();
    }

    private static String without(Pattern comments, String code) {
        return MORE_SPACE.matcher(comments.matcher(code).replaceAll("$1")).replaceAll("$1");
    }
}
