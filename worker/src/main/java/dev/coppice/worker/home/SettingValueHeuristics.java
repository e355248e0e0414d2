package dev.coppice.worker.home;

import java.util.regex.Pattern;

/** What the look of a value says about whether it is a credential. */
final class SettingValueHeuristics {
    private static final Pattern REFERENCE =
            Pattern.compile("\\$[A-Z_][A-Z0-9_]*+|%\\w++%|<.*>|`.*`|\\{[a-z]++(:.*|})|[#!*] .*");
    /** The last kind is one whose end was cut off at a space or a quote. */
    private static final Pattern EXPANSION = Pattern.compile("\\$?\\{\\{[^{]{0,500}}}"
            + "|\\$\\{[\\w.]++([:#%/?+=\\[-].{0,500})?}|\\$\\([\\w./~<-]++(\\s.{0,500})?\\)"
            + "|(?<![^\\s/:=_.-])(\\$\\(|\\$?\\{\\{|\\$\\{)[\\w./~<:-]*+(\\s.*+)?$");

    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)(pass(word|wd)?|secret|token|change.?(me|it|this)"
            + "|postgres(ql)?|mysql|mariadb|rabbitmq|minio(admin)?|android|example|placeholder|default|testing|develop(ment)?"
            + "|production|localhost|required|optional|enabled|disabled|always|string|boolean|undefined|redacted|bearer"
            + "|keyring|keychain|x-oauth-basic|__token__)"
            + "|(\\w++[-_])?(your|enter|insert|replace|put|paste)[-_ ][a-z_ -]*+|[x*.]++");
    private static final Pattern LOCATION = Pattern.compile("(~|\\.\\.?)/.*"
            + "|/(home|Users|root|usr|etc|var|opt|run|tmp|srv|mnt|app|data|nix|workspace)(/.*)?|[a-z][a-z0-9+.-]*+://.*"
            + "|\\S+\\.(pem|key|crt|json|p12|pfx|jks|gpg|txt|ya?ml|toml)");
    private static final Pattern VERSION = Pattern.compile("[\\^~<>=]*+v?\\d++\\.\\d++\\.\\d++(-[a-z]++[.\\d]*+)?");
    private static final Pattern PUBLISHABLE_KEY =
            Pattern.compile("(pk_(live|test)_|pk\\.eyJ|sb_publishable_|phc_)\\S++");
    /** Objects' ids, account numbers, addresses, digests and public keys, where their form tells. */
    private static final Pattern IDENTIFIER = Pattern.compile(
            "(price|prod|plan|acct|cus|sub|txr|shr|bpc|pmc|promo|org|proj|prj|team|user|asst|vs)[_-]\\p{Alnum}++"
                    + "|(ami|vpc|subnet|sg|vol|i)-\\p{XDigit}{17}|(AC|MG|VA)\\p{XDigit}{32}|0x\\p{XDigit}{40}|(bc1|age1)[a-z0-9]++"
                    + "|(\\S+@)?sha(1|256|384|512)[:-]\\S++|arn:aws\\S++|\\S+\\.(com|net|org|io|dev|app|co)(:\\d++)?");

    private static final Pattern BETWEEN_WORDS = Pattern.compile("[-_/.:,@=\\s]++|(?<=[a-z])(?=[A-Z][a-z]{2})");
    private static final Pattern WORD =
            Pattern.compile("(?!.*[^aeiouyAEIOUY\\d]{6})([A-Za-z][a-z]{0,14}|[A-Z]{2,15})\\d{0,2}|");
    private static final Pattern SAYS_SECRET = Pattern.compile("(?i)secret|^[sr]k[-_]");
    private static final Pattern DOTTED_NAME = Pattern.compile("[a-z]++(\\.[A-Za-z_-]++){1,30}+");
    private static final Pattern ENCODED = Pattern.compile("[\\w+/=.:~%-]++");
    private static final Pattern MADE_UP = Pattern.compile("(?i)example|123456|abcdef|xxxx|0000|\\.\\.\\.");
    private static final int SHORTEST_RUN = 16;

    private SettingValueHeuristics() {}

    /** A variable, a placeholder, a path, a URL, a version or a publishable key. What a URL holds is looked for apart. */
    static boolean isHarmless(String value) {
        return REFERENCE.matcher(value).matches()
                || isTemplate(value)
                || PLACEHOLDER.matcher(value).matches()
                || LOCATION.matcher(value).matches()
                || (value.startsWith("/") && value.lastIndexOf('/') > 0 && hasOnlyWords(value))
                || VERSION.matcher(value).matches()
                || PUBLISHABLE_KEY.matcher(value).matches()
                || value.contains("-----BEGIN");
    }

    /** A generated password may hold {@code $(} too, but not with only words around it. */
    private static boolean isTemplate(String value) {
        String rest = EXPANSION.matcher(value).replaceAll(" ");
        return !rest.equals(value) && hasOnlyWords(rest.replaceAll("\\b\\d{1,5}\\b", ""));
    }

    /** Such as {@code dashboard/overview} or {@code myapp-prefs-v2}. */
    static boolean isPhrase(String value) {
        return hasOnlyWords(value) && !SAYS_SECRET.matcher(value).find();
    }

    private static boolean hasOnlyWords(String value) {
        return BETWEEN_WORDS.splitAsStream(value).allMatch(WORD.asMatchPredicate());
    }

    static boolean isIdentifier(String value) {
        return IDENTIFIER.matcher(value).matches();
    }

    /** One long word, or a shorter one that mixes letters and digits. */
    static boolean isUnusual(String value) {
        long digits = value.chars().filter(Character::isDigit).count();
        return value.length() >= (digits > 0 && digits < value.length() ? 10 : 16)
                && value.chars().noneMatch(Character::isWhitespace)
                && !DOTTED_NAME.matcher(value).matches();
    }

    /** As a program makes them: a long run of letters with digits among them. */
    static boolean isRandom(String value) {
        return value.length() >= 20
                && endOfRandomRun(value, 0) >= 0
                && ENCODED.matcher(value).matches();
    }

    /** The lines with such a run. Every character of every given file passes here, for which a regex is too slow. */
    static String randomLines(String text) {
        StringBuilder lines = new StringBuilder();
        int at = endOfRandomRun(text, 0);
        while (at >= 0) {
            int end = text.indexOf('\n', at);
            end = end < 0 ? text.length() : end + 1;
            lines.append(text, text.lastIndexOf('\n', at - 1) + 1, end);
            at = endOfRandomRun(text, end);
        }
        return lines.toString();
    }

    /** Negative if there is none. A name with a number at its end is not random. */
    private static int endOfRandomRun(String text, int from) {
        int start = from;
        int digits = 0;
        boolean mixed = false;
        for (int at = from; at <= text.length(); at++) {
            char next = at < text.length() ? text.charAt(at) : ' ';
            if (next >= '0' && next <= '9') {
                digits++;
            } else if ((next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || next == '+') {
                mixed |= digits > 0 || next == '+';
            } else if (at - start >= SHORTEST_RUN && digits >= 2 && mixed) {
                return at;
            } else {
                start = at + 1;
                digits = 0;
                mixed = false;
            }
        }
        return -1;
    }

    /** As in documentation. */
    static boolean isExample(String value) {
        return MADE_UP.matcher(value).find();
    }
}
