package dev.coppice.worker.home;

import java.util.regex.Pattern;

/** What the look of a value says about whether it is a credential. */
final class ValueShape {
    private static final Pattern REFERENCE =
            Pattern.compile("\\$\\{|\\$\\(|\\{\\{|^(\\$[A-Z_][A-Z0-9_]*+|%\\w++%|<.*>|`.*`|\\{\\w++:.*}|[#!*] .*)$");
    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)(pass(word|wd)?|secret|token|change.?(me|it|this)"
            + "|postgres(ql)?|mysql|mariadb|rabbitmq|minio(admin)?|android|example|placeholder|default|testing|develop(ment)?"
            + "|production|localhost|required|optional|enabled|disabled|always|string|boolean|undefined|redacted|bearer"
            + "|keyring|keychain|x-oauth-basic|__token__)"
            + "|(\\w++[-_])?(your|enter|insert|replace|put|paste)[-_ ][a-z_ -]*+|[x*.]++");
    private static final Pattern LOCATION = Pattern.compile("(~|\\.\\.?)/.*|(/[a-z0-9_.-]++){1,30}+/?"
            + "|/(home|Users|root|usr|etc|var|opt|run|tmp|srv|mnt)/.*|[a-z][a-z0-9+.-]*+://.*"
            + "|\\S+\\.(pem|key|crt|json|p12|pfx|jks|gpg|txt|ya?ml|toml)");
    private static final Pattern VERSION = Pattern.compile("[\\^~<>=]*+v?\\d++\\.\\d++\\.\\d++(-[a-z]++[.\\d]*+)?");
    private static final Pattern DOTTED_NAME = Pattern.compile("[a-z]++(\\.[A-Za-z_-]++){1,30}+");
    private static final Pattern LONG_RUN = Pattern.compile("[A-Za-z0-9+]{16,}+");
    private static final Pattern MADE_UP = Pattern.compile("(?i)example|123456|abcdef|xxxx|0000");

    private ValueShape() {}

    /** A variable, a stand-in, a path, a URL or a version. A password inside a URL is looked for apart. */
    static boolean isHarmless(String value) {
        return REFERENCE.matcher(value).find()
                || PLACEHOLDER.matcher(value).matches()
                || LOCATION.matcher(value).matches()
                || VERSION.matcher(value).matches()
                || value.contains("-----BEGIN");
    }

    /** One long word, or a shorter one that mixes letters and digits. */
    static boolean isUnusual(String value) {
        return value.chars().noneMatch(Character::isWhitespace)
                && !DOTTED_NAME.matcher(value).matches()
                && value.length() >= (digits(value) > 0 && digits(value) < value.length() ? 10 : 16);
    }

    /** As a program makes them: a long run of letters with digits among them. */
    static boolean isRandom(String value) {
        return value.length() >= 20 && value.matches("[\\w+/=.:~-]++") && hasRandomRun(value);
    }

    static boolean hasRandomRun(String text) {
        return LONG_RUN.matcher(text)
                .results()
                .anyMatch(run -> digits(run.group()) >= 2 && !run.group().matches("[A-Za-z]*+\\d++"));
    }

    /** As in documentation. */
    static boolean isExample(String value) {
        return MADE_UP.matcher(value).find();
    }

    private static long digits(String value) {
        return value.chars().filter(Character::isDigit).count();
    }
}
