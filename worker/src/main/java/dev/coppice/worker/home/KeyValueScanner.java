package dev.coppice.worker.home;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys and values in a file of any common format. A parser for each format would not do: the format is often
 * unknown, and a broken file or a line that is commented out holds its credential all the same. A value is reported as
 * it is spelled, and again without its escapes.
 */
final class KeyValueScanner {
    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    private static final int LONGEST_VALUE = 16_384;
    private static final int MOST_NESTED = 4;
    private static final String KEY = "([\\w.-]{1,200}+)";
    private static final String NO_SPACE = "[^\\s\"']";
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?<![\\w.-])" + KEY + "[\"']?]?\\h*+(=>|=|:(?=[\\s\"'\\\\]|$))\\h*+");
    /** As in properties, .yarnrc, msmtprc and fish. */
    private static final Pattern WITHOUT_EQUALS =
            Pattern.compile("\\h*+(?:set\\h+(?:-\\w+\\h+)*|setenv\\h+)?\"?(?:/\\S*:)?" + KEY
                    + "\"?(?:\\h++|:)(?=(?:\"[^\"]*+\"|'[^']*+'|[^\\s=:]\\S*+)\\h*+$)");

    private static final Pattern OPTION = Pattern.compile("(?<!\\S)-(?:-|(?=[uU]\\h))" + KEY + "\\h++(?!-)");
    private static final Pattern SCHEME = Pattern.compile("(?i)(?<=authorization: ?)(bearer|basic|token) ++");
    private static final Pattern INLINE_MAP = Pattern.compile("\\{\\h*+(\"|\\w++(: | =))");
    private static final Pattern BEFORE_A_STATEMENT = Pattern.compile("[^={(,?]{0,300}+");
    private static final Pattern OPENING_QUOTE = Pattern.compile("(\\[\\h*+)?(\"\"\"|'''|[\"'])");
    private static final Pattern END_OF_INNER_VALUE = Pattern.compile("[\\s,;&}\"']|$");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\h[#;].*|\\h\\\\$");
    private static final Pattern SECTION = Pattern.compile("\\h*+\\[++([^]]{1,200}+)]++\\h*+");
    private static final Pattern VALUE_FOLLOWS = Pattern.compile("([|>][-+\\d]*+|\"\"\"|'''|\\[|\\\\)?\\h*+");
    private static final Pattern VALUE_ALONE =
            Pattern.compile("\\h*+(?:-\\h++)?[\"']?([^\\s\"'#\\[]" + NO_SPACE + "*+)(?<!:)[\"']*+,?\\h*+");
    private static final Pattern ELEMENT =
            Pattern.compile("<" + KEY + "(?:\\s[^<>]{0,200}+)?>\\s*+(?:<!\\[CDATA\\[(.{1,4000}?)]]>\\s*+|([^<]++))</");
    /** As in Maven's HTTP headers, NuGet's sources and Kubernetes' variables. */
    private static final Pattern NAME_THEN_VALUE = Pattern.compile("\\b(?:name|key)[\"']?\\h*+[>=:]\\h*+[\"']?" + KEY
            + "(?:</\\w++>|[\"']?,?)\\s*+[<\"']?value[\"']?\\h*+[>=:]\\h*+[\"']?([^\"'<\\n]++)");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)|''");
    private static final Pattern ENTITY = Pattern.compile("&(amp|lt|gt|quot|apos|#\\d{1,4}|#x\\p{XDigit}{1,4});");

    private final List<CredentialCandidate> found = new ArrayList<>();
    private String section = "";
    /** The last key whose value is on the lines below it. */
    private String openKey = "";

    private int openIndent;

    private KeyValueScanner() {}

    static List<CredentialCandidate> read(String text) {
        KeyValueScanner reader = new KeyValueScanner();
        text.lines().forEach(reader::readLine);
        if (text.contains("</")) {
            ELEMENT.matcher(text).results().forEach(reader::addElement);
        }
        if (text.contains("value")) {
            NAME_THEN_VALUE.matcher(text).results().forEach(pair -> reader.addXml(pair.group(1), pair.group(2)));
        }
        if (text.contains("{")) {
            try {
                reader.readJson("", "", JSON.readTree(text));
            } catch (JsonProcessingException notJson) {
                return reader.found;
            }
        }
        return reader.found;
    }

    private void readLine(String line) {
        Matcher heading = SECTION.matcher(line);
        Matcher alone = VALUE_ALONE.matcher(line);
        int indent = line.length() - line.stripLeading().length();
        if (heading.matches()) {
            section = heading.group(1);
            openKey = "";
            return;
        }
        if (!openKey.isEmpty() && alone.matches() && (indent > openIndent || !line.matches(".*=[^=].*"))) {
            add(section, openKey, alone.group(1), false);
        } else if (!line.isBlank() && indent <= openIndent) {
            openKey = "";
        }
        String parent = openKey.isEmpty() ? section : openKey;
        Matcher key = ASSIGNMENT.matcher(line);
        if (key.find()) {
            boolean statement =
                    BEFORE_A_STATEMENT.matcher(line).region(0, key.start()).matches();
            String rest = line.substring(key.end());
            boolean comment = line.startsWith("#", indent) || line.startsWith(";", indent);
            if (statement && VALUE_FOLLOWS.matcher(rest).matches()) {
                // In .env and INI files, nothing after an equals sign is an empty value.
                openKey = rest.isBlank() && key.group(2).equals("=") ? "" : key.group(1);
                openIndent = indent;
            } else if (statement && !(comment && rest.strip().contains(" "))) {
                readStatement(parent, key.group(1), rest);
            } else {
                key.reset();
            }
            readInner(parent, line, key);
        }
        Matcher spaced = WITHOUT_EQUALS.matcher(line);
        if (spaced.lookingAt()) {
            readStatement(parent, spaced.group(1), line.substring(spaced.end()));
        }
        if (line.contains("-")) {
            readInner("", line, OPTION.matcher(line));
        }
    }

    /** The value runs to the end of the line. */
    private void readStatement(String parent, String key, String rest) {
        Matcher quote = OPENING_QUOTE.matcher(rest);
        if (quote.lookingAt()) {
            add(parent, key, quoted(rest, quote.end()), true);
        } else if (!INLINE_MAP.matcher(rest).lookingAt()) {
            add(parent, key, TRAILING_COMMENT.matcher(rest).replaceFirst(""), false);
        }
    }

    /** Reads the values of all further keys, each up to the next separator. */
    private void readInner(String parent, String line, Matcher key) {
        Matcher quote = OPENING_QUOTE.matcher(line);
        Matcher separator = END_OF_INNER_VALUE.matcher(line);
        Matcher scheme = SCHEME.matcher(line).useTransparentBounds(true);
        int end = -1;
        int nested = 0;
        while (key.find()) {
            if (quote.region(key.end(), line.length()).lookingAt()) {
                add(parent, key.group(1), quoted(line, quote.end()), true);
                continue;
            }
            int start = scheme.region(key.end(), line.length()).lookingAt() ? scheme.end() : key.end();
            if (start > end && separator.find(start)) {
                end = separator.start();
                nested = 0;
            }
            if (nested++ < MOST_NESTED) {
                add(parent, key.group(1), line.substring(start, end), false);
            }
        }
    }

    /** From just after an opening quote to the closing one, or to the end of the line. */
    private static String quoted(String text, int from) {
        char quote = text.charAt(from - 1);
        int at = from;
        while (at < text.length() && at - from < LONGEST_VALUE) {
            boolean escape =
                    quote == '"' ? text.charAt(at) == '\\' : text.startsWith("''", at) && !text.startsWith("'''", at);
            if (!escape && text.charAt(at) == quote) {
                break;
            }
            at += escape ? 2 : 1;
        }
        return text.substring(from, Math.min(at, text.length()));
    }

    private void add(String parent, String key, String spelled, boolean quoted) {
        String value =
                spelled.substring(0, Math.min(spelled.length(), LONGEST_VALUE)).strip();
        found.add(new CredentialCandidate(parent, key, value, quoted));
        if (!value.contains("\\") && !value.contains("''")) {
            return;
        }
        String plain = ESCAPE.matcher(value).replaceAll(escape -> Matcher.quoteReplacement(unescaped(escape.group(1))));
        if (!plain.equals(value)) {
            found.add(new CredentialCandidate(parent, key, plain, quoted));
            if (quoted && plain.startsWith("{\"")) {
                // JSON inside a string.
                readInner("", plain, ASSIGNMENT.matcher(plain));
            }
        }
    }

    private static String unescaped(@Nullable String escape) {
        if (escape == null) {
            return "'";
        } else if (escape.length() == 5) {
            return Character.toString(Integer.parseInt(escape.substring(1), 16));
        }
        return escape.equals("n") ? "\n" : escape;
    }

    private void addElement(MatchResult element) {
        if (element.group(2) == null) {
            addXml(element.group(1), element.group(3));
        } else {
            found.add(new CredentialCandidate("", element.group(1), element.group(2), true));
        }
    }

    private void addXml(String key, String spelled) {
        String value = spelled.strip();
        String plain = ENTITY.matcher(value).replaceAll(entity -> Matcher.quoteReplacement(character(entity.group(1))));
        found.add(new CredentialCandidate("", key, value, true));
        found.add(new CredentialCandidate("", key, plain, true));
    }

    private static String character(String entity) {
        return switch (entity) {
            case "amp" -> "&";
            case "lt" -> "<";
            case "gt" -> ">";
            case "quot" -> "\"";
            case "apos" -> "'";
            default ->
                Character.toString(
                        entity.startsWith("#x")
                                ? Integer.parseInt(entity.substring(2), 16)
                                : Integer.parseInt(entity.substring(1)));
        };
    }

    /** Only a parser can tell what stands in which object or list when all is on one line. */
    private void readJson(String parent, String key, JsonNode node) {
        if (node.isObject()) {
            node.properties().forEach(field -> readJson(key, field.getKey(), field.getValue()));
        } else if (node.isArray()) {
            String before = "";
            for (JsonNode item : node) {
                readJson(parent, before.startsWith("--") ? before : key, item);
                before = item.asText();
            }
        } else if (node.isTextual()) {
            found.add(new CredentialCandidate(parent, key, node.asText(), true));
        }
    }
}
