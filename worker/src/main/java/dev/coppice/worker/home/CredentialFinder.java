package dev.coppice.worker.home;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.home.ExposedCredentialFileFinder.Given;
import dev.coppice.worker.output.UrlTokenFinder;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the credentials in one of the user's files. */
public final class CredentialFinder {
    private static final Pattern CODE = Pattern.compile(
            "(?i).*\\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kts?|gradle|groovy|scala|sbt|exs?|c|h|cpp|cs|swift|lua|vim|el)");
    private static final Pattern PROSE = Pattern.compile(
            "(?i).*\\.(mdx?|markdown|rst|html?|css|svg|xsd|map|lock|log|jsonl"
                    + "|csv|ipynb)|.*[.-](example|sample|template|dist|lock|schema)(\\.\\w+)?|readme.*|licen[cs]e(\\.txt)?");
    private static final Pattern VARIABLES =
            Pattern.compile("(?i).*\\.(env|envrc|vars)(\\..*)?|.*(secret|credential).*");

    private static final Pattern PRIVATE_KEY =
            Pattern.compile("(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.{1,20000}?)(-----END|\\z)");
    private static final Pattern URL_USER = Pattern.compile("://([^\\s/:@\"'<>]*+)(?::([^\\s/\"<>]+))?@");
    private static final Pattern PROVIDERS_TOKEN =
            Pattern.compile("(?<![\\w-])(gh[opsur]_|github_pat_|glpat-|npm_|pypi-|hf_"
                    + "|sk-|[sr]k_(live|test)_|xox[abepr]-|AIza)[\\w-]{20,}+"
                    + "|(?<=hooks\\.slack\\.com/services/|/api/webhooks/)[\\w/-]{20,}+");
    private static final Pattern NETRC =
            Pattern.compile("(?m)^\\h*+(machine\\s++\\S++|default)\\s++(login|password|port)\\s");
    private static final Pattern NETRC_PASSWORD =
            Pattern.compile("(?<!\\S)password\\s++(?:\"((?:[^\"\\\\\\n]|\\\\.){1,500}+)\"|(\\S++))");
    private static final Pattern PGPASS_PASSWORD = Pattern.compile("(?m)^(?:(?:[^:\\\\\\n]|\\\\.){0,300}+:){4}(.++)");
    private static final Pattern REGISTRY = Pattern.compile("(?i)settings\\.xml url|.* \\S*(registry|index)\\S*");
    private static final Pattern SCHEME = Pattern.compile("(?i)^(bearer|basic|token) ++(?=\\S++$)");
    private static final Pattern USER_AND_PASSWORD = Pattern.compile("[\\w.@+$-]*+:(\\S++)");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{6,}+={0,2}");

    private static final Pattern LOGIN = Pattern.compile("(?i)(.*[-_.])?(u|user|userpwd|login)");
    private static final Pattern WEBHOOK = Pattern.compile("(?i)hook|\\bping\\b");
    private static final Pattern LONE_WORD = Pattern.compile("(?![\\[{<])[^\\s=]++=*+");
    private static final Pattern SECRETS_SECTION =
            Pattern.compile("(?i)(.*[-_.])?(secrets|tokens?|passwords|keys|oauth|bearer|credentials)");
    /** A command of Gemini CLI is a prompt inside TOML. */
    private static final Pattern PROMPT = Pattern.compile("(?m)^prompt\\h*+=");
    /** A shorter value could not be masked. */
    private static final int SHORTEST = 6;

    /** How much it takes for a value to count. */
    private enum Content {
        /** A name that says so is enough. */
        SETTINGS,
        /** The value must also be a string literal. */
        CODE,
        /** Documentation is full of made-up passwords, so the value must look random. */
        PROSE
    }

    private final String fileName;
    private final boolean listed;
    private final boolean holdsVariables;
    private final Content content;
    private final Set<String> published = new HashSet<>();
    private final Map<String, SettingNameKind> kinds = new HashMap<>();
    private final Map<String, String> found = new LinkedHashMap<>();

    private CredentialFinder(Given file, String text) {
        fileName = String.valueOf(file.path().getFileName());
        listed = file.listed();
        holdsVariables = VARIABLES.matcher(fileName).matches();
        if (CODE.matcher(fileName).matches()) {
            content = listed ? Content.CODE : Content.PROSE;
        } else if (!listed && fileName.endsWith(".toml") && PROMPT.matcher(text).find()) {
            content = Content.PROSE;
        } else {
            content = PROSE.matcher(fileName).matches() ? Content.PROSE : Content.SETTINGS;
        }
    }

    /** Each value, with a word for what it is. */
    public static Map<String, String> find(Given file, byte[] bytes) {
        String text = text(bytes);
        CredentialFinder finder = new CredentialFinder(file, text);
        if (text.indexOf('\0') < 0) {
            finder.search(file.omitted().isEmpty() ? text : withoutOmitted(text, file));
        }
        return finder.found;
    }

    /** The credentials in one value. That of a {@code variable} counts also if it merely looks random. */
    public static Set<String> inSetting(String key, String value, boolean variable) {
        String text = KeyValueScanner.JSON.createObjectNode().put(key, value).toString();
        CredentialFinder finder = new CredentialFinder(
                new Given(Path.of(variable ? "variables.env" : "settings.json"), "", false, false, List.of()), text);
        finder.search(text);
        return finder.found.keySet();
    }

    private static String text(byte[] bytes) {
        String mark = new String(bytes, 0, Math.min(2, bytes.length), ISO_8859_1);
        boolean wide = mark.equals("\u00FF\u00FE") || mark.equals("\u00FE\u00FF");
        return new String(bytes, wide ? UTF_16 : UTF_8)
                .replace("\uFEFF", "")
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    private static String withoutOmitted(String text, Given file) {
        try {
            return KeyValueScanner.JSON.readTree(text) instanceof ObjectNode settings
                    ? settings.remove(file.omitted()).toPrettyString()
                    : "";
        } catch (JsonProcessingException notCopied) {
            return "";
        }
    }

    private void search(String all) {
        if (all.contains("PRIVATE KEY")) {
            PRIVATE_KEY.matcher(all).results().forEach(this::addPrivateKey);
        }
        // Most copied text is prose, and few of its lines can count.
        String random = SettingValueHeuristics.randomLines(all);
        String text = content == Content.PROSE ? random : all;
        if (content == Content.SETTINGS && fileName.contains("pgpass")) {
            PGPASS_PASSWORD
                    .matcher(text)
                    .results()
                    .forEach(line -> addEscaped(line.group(1).strip()));
        } else if (content == Content.SETTINGS
                && text.contains("password")
                && (fileName.contains("netrc") || NETRC.matcher(text).find())) {
            NETRC_PASSWORD
                    .matcher(text)
                    .results()
                    .forEach(word -> addEscaped(word.group(word.group(1) == null ? 2 : 1)));
        }
        KeyValueScanner.read(text).forEach(this::consider);
        URL_USER.matcher(text.replace("\\/", "/").replace("\\:", ":")).results().forEach(this::addFromUrl);
        PROVIDERS_TOKEN
                .matcher(random)
                .results()
                .map(MatchResult::group)
                // Only Google's keys, of these, are ever meant to be published.
                .filter(token -> SettingValueHeuristics.isRandom(token)
                        && !(token.startsWith("AIza") && published.contains(token)))
                .forEach(token -> add("token", token));
        String whole = all.strip();
        if (found.isEmpty() && LONE_WORD.matcher(whole).matches()) {
            // A file that holds only a token is named as its key would be.
            String key = fileName.replaceFirst("\\.(txt|b64)$", "");
            consider(new CredentialCandidate(
                    "", listed && SettingValueHeuristics.isRandom(whole) ? "token" : key, whole, true));
        }
    }

    private void consider(CredentialCandidate setting) {
        if (setting.value().length() < SHORTEST || (content == Content.CODE && !setting.quoted())) {
            return;
        }
        String value = SCHEME.matcher(setting.value()).replaceFirst("");
        SettingNameKind kind = kindOf(setting);
        if (kind == SettingNameKind.PUBLIC) {
            published.add(value);
            URL_USER.matcher(value).results().forEach(url -> published.add(url.group(1)));
        } else if (value.contains("://")) {
            tokensInUrl(setting.key(), value).forEach(token -> add("token", token));
        } else if (value.contains(":")) {
            addLogin(setting.key(), value);
        }
        boolean counts = switch (kind) {
            // Small numbers are limits, unless they are said to be passwords.
            case SECRET -> !value.matches("\\d{1,11}") || setting.key().matches("(?i).*p(ass|wd).*");
            case SUSPECT, VAGUE ->
                (SettingValueHeuristics.isUnusual(value)
                                && !SettingValueHeuristics.isIdentifier(value)
                                && !(kind == SettingNameKind.VAGUE && SettingValueHeuristics.isPhrase(value)))
                        || decoded(value).contains(":");
            case UNKNOWN ->
                (holdsVariables || setting.key().equalsIgnoreCase("key"))
                        && SettingValueHeuristics.isRandom(value)
                        && !SettingValueHeuristics.isIdentifier(value);
            case HARMLESS, PUBLIC -> false;
        };
        if (counts && add(setting.key(), value)) {
            addParts(setting.key(), value);
        }
    }

    private SettingNameKind kindOf(CredentialCandidate setting) {
        SettingNameKind kind = kinds.computeIfAbsent(setting.key(), SettingNameKind::of);
        boolean amongSecrets = (kind == SettingNameKind.UNKNOWN || kind == SettingNameKind.VAGUE)
                && SECRETS_SECTION.matcher(setting.parent()).matches();
        return amongSecrets ? SettingNameKind.SUSPECT : kind;
    }

    /** Those in its path. Its parameters are settings of their own. */
    private List<String> tokensInUrl(String key, String url) {
        if (REGISTRY.matcher(fileName + " " + key).matches()) {
            return UrlTokenFinder.in(url);
        } else if (content != Content.PROSE && WEBHOOK.matcher(key + " " + url).find()) {
            return UrlTokenFinder.inWebhook(url);
        }
        // Elsewhere such a link is more likely to a shared document.
        return content != Content.PROSE && (holdsVariables || listed) ? UrlTokenFinder.inService(url) : List.of();
    }

    /** As curl takes them. In a container's settings, the same form names a user and a group. */
    private void addLogin(String key, String value) {
        Matcher pair = USER_AND_PASSWORD.matcher(value);
        if (!pair.matches()) {
            return;
        }
        String password = pair.group(1);
        if (key.toLowerCase(Locale.ROOT).endsWith("proxy")) {
            URL_USER.matcher("://" + value).results().forEach(this::addFromUrl);
        } else if (LOGIN.matcher(key).matches()
                && (fileName.contains("curlrc")
                        || !(value.equals(password + ":" + password) || password.matches("[a-z-]++|\\d++")))) {
            add("password", password);
        }
    }

    /** A tool may print the password alone of {@code user:password}, or of its Base64. */
    private void addParts(String key, String value) {
        String plain = decoded(value);
        Matcher pair = USER_AND_PASSWORD.matcher(plain.isEmpty() ? value : plain);
        add(key, pair.matches() ? pair.group(1) : plain);
        String unescaped = percentDecoded(value);
        if (!unescaped.contains("\uFFFD")) {
            add(key, unescaped);
        }
        // As in `TOKEN=abc command`.
        String firstWord = value.split("[\\s;]", 2)[0];
        if (SettingValueHeuristics.isUnusual(firstWord)) {
            add(key, firstWord);
        }
    }

    /** Empty unless it is the Base64 of plain text. */
    private static String decoded(String value) {
        if (value.length() % 4 != 0 || !BASE64.matcher(value).matches()) {
            return "";
        }
        String plain = new String(Base64.getDecoder().decode(value), ISO_8859_1).stripTrailing();
        return plain.matches("[ -~]++") ? plain : "";
    }

    private void addFromUrl(MatchResult url) {
        String password = url.group(2);
        boolean userIsToken = password == null || password.equals("x-oauth-basic");
        String value = userIsToken ? url.group(1).replaceFirst(":$", "") : password;
        boolean counts =
                !userIsToken || (value.matches("(?!.*%40)((?=.*\\d).{16,}|.{24,})") && !published.contains(value));
        if (counts && add("password", value)) {
            add("password", percentDecoded(value));
        }
    }

    private static String percentDecoded(String value) {
        return URLDecoder.decode(value.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    private void addEscaped(String password) {
        add("password", password);
        add("password", password.replaceAll("\\\\(.)", "$1"));
    }

    /** Its lines may be joined by the two characters {@code \n}, and come after headers. */
    private void addPrivateKey(MatchResult key) {
        String lines = key.group(1)
                .replaceAll("\\\\+[nr]", "\n")
                .replaceAll("(?m)^.*: .*$", "")
                .replaceAll("[\\s\"'\\\\]++", "\n")
                .lines()
                .filter(line -> line.matches("[\\w+/=-]{2,}+"))
                .collect(Collectors.joining("\n"));
        if ((content == Content.SETTINGS && !key.group(2).isEmpty())
                ? !lines.isEmpty()
                : lines.lines().anyMatch(line -> line.length() >= 60)) {
            found.putIfAbsent(lines, "private key");
        }
    }

    private boolean add(String key, String value) {
        if (value.isEmpty()
                || SettingValueHeuristics.isHarmless(value)
                || (content == Content.PROSE
                        && (!SettingValueHeuristics.isRandom(value) || SettingValueHeuristics.isExample(value)))) {
            return false;
        }
        // Bytes that are not UTF-8 cannot be matched, but what stands around them can.
        for (String part : value.split("\uFFFD", -1)) {
            found.putIfAbsent(
                    part, key.matches("[\\w.-]{1,60}") && !SettingValueHeuristics.isRandom(key) ? key : "value");
        }
        return true;
    }
}
