package dev.coppice.worker.egress;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An entry of {@code routes}: a method, and a path as the agent spells it. Paths are compared undecoded, and no
 * wildcard stands for a character that an upstream could read as something else, such as {@code %3F} or {@code ;}.
 * {@code **} takes a colon or a slash whether it is encoded or not, so either reading fits the entry.
 */
public final class GatewayRouteRule {
    static final int LONGEST_PATH = 1024;

    private static final Pattern ENTRY =
            Pattern.compile("(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +(/[\\w/.~@+=,:;%$!&'()*-]*)");
    private static final Pattern EMPTY_OR_DOT_SEGMENT = Pattern.compile("//|[/\\\\]\\.\\.?([/\\\\;]|$)");
    private static final Pattern PART = Pattern.compile("/\\*\\*(?=/)|\\*\\*?|.");
    private static final Pattern ENCODED_COLON = Pattern.compile("%3[Aa]");
    private static final Pattern ENCODED_SLASH = Pattern.compile("%2[Ff]");
    private static final String IN_A_NAME = "[\\w.~@+=,-]";
    // No path holds a space or a question mark, so they mark the encoded colon and slash of a Bedrock model's ARN.
    private static final String IN_A_PATH = "[\\w.~@+=,:/ ?-]";

    private final String method;
    private final Pattern path;

    private GatewayRouteRule(String method, Pattern path) {
        this.method = method;
        this.path = path;
    }

    /** Throws IllegalArgumentException with the cause and the fix. */
    public static GatewayRouteRule parse(String entry) {
        Matcher parts = ENTRY.matcher(entry.strip());
        if (!parts.matches() || !isPlain(parts.group(2))) {
            throw new IllegalArgumentException(
                    "'" + RemoteTextSanitizer.line(entry)
                            + "' is not a route; write a method in capitals and a path with no query, like \"GET /v1/files/*\"");
        }
        String regex = PART.matcher(withEscapesMarked(parts.group(2)))
                .replaceAll(part -> Matcher.quoteReplacement(
                        switch (part.group()) {
                            case "/**" -> "(?:/" + IN_A_PATH + "+)?";
                            case "**" -> IN_A_PATH + "+";
                            case "*" -> IN_A_NAME + "+";
                            default -> Pattern.quote(part.group());
                        }));
        return new GatewayRouteRule(parts.group(1), Pattern.compile(regex));
    }

    /** Whether the request's own method and path make an entry that admits it. */
    static boolean canBeListed(String method, String path) {
        return !path.contains("*") && ENTRY.matcher(method + " " + path).matches() && isPlain(path);
    }

    boolean admits(String askedMethod, String askedPath) {
        return method.equals(askedMethod)
                && isPlain(askedPath)
                && path.matcher(withEscapesMarked(askedPath)).matches();
    }

    private static boolean isPlain(String path) {
        return path.length() <= LONGEST_PATH
                && !EMPTY_OR_DOT_SEGMENT.matcher(PercentCoding.decode(path)).find();
    }

    private static String withEscapesMarked(String path) {
        return ENCODED_SLASH
                .matcher(ENCODED_COLON.matcher(path).replaceAll(" "))
                .replaceAll("?");
    }
}
