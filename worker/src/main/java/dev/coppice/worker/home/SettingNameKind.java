package dev.coppice.worker.home;

import java.util.Locale;
import java.util.regex.Pattern;

/** What the name of a setting says about its value. */
enum SettingNameKind {
    /** Such as {@code DB_PASSWORD}: any value is a credential. */
    SECRET,
    /** Such as {@code SECRET_KEY_BASE}: a value that is no plain word is one. */
    SUSPECT,
    /** Such as {@code STORAGE_KEY} or {@code auth}: as {@link #SUSPECT}, but several plain words are none either. */
    VAGUE,
    /** Such as {@code TOKEN_URL}. */
    HARMLESS,
    /** Such as {@code PUBLIC_KEY}, or {@code VITE_API_KEY}, which is built into a web page. */
    PUBLIC,
    UNKNOWN;

    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^A-Za-z]++|(?<=[a-z])(?=[A-Z])");
    private static final String NEVER_PUBLIC = "password|passwd|passphrase|secret|secret ?key|private ?key";
    private static final String SECRET_WORD = "\\w*(" + NEVER_PUBLIC + "|token|apikey|accesskey)"
            + "|(store|key|require)?pass|pwd?|pat|psk|authorization|auth ident"
            + "|(api|access|account|master|encryption|license|auth) key";
    private static final Pattern PUBLISHED = Pattern.compile("(?!.*(" + NEVER_PUBLIC
            + ")$)((vite|gatsby|(react|vue) app|(\\w+ )?public) .*|.*\\b(publishable .*|(public|pub) key))");
    private static final Pattern ENDS_SECRET = Pattern.compile("\\b(" + SECRET_WORD + ")$");
    private static final Pattern HAS_SECRET = Pattern.compile("\\b((" + SECRET_WORD
            + "|credential|cred|salt|bearer)s?|(signing|jwt|hmac|app|service|role|admin|client|deploy) key)\\b"
            + "(?!.*(storage key|cookie)$)|^bundle \\w+ .*(com|io|org)$");
    private static final Pattern HINTS = Pattern.compile("\\b((o?auth|cookie|jwt)s?|\\w+ key|sig|signature)\\b");
    private static final Pattern DESCRIBES =
            Pattern.compile("\\b(url|uri|file|path|dir|name|type|(?<!access key )id|user"
                    + "|username|login|email|host|hostname|port|endpoint|method|provider|mode|expiry|expiration|expires|at|ttl"
                    + "|timeout|header|helper|command|cmd|process|env|var|store|storage|length|alias|issuer|audience|domain|region"
                    + "|algorithm|scope|prefix|pattern|format|label|description|message|class|arn|sha|hash|commit|digest|checksum"
                    + "|integrity|fingerprint|version|bucket|project|model|location|source|strategy|policy|redirect|callback|route"
                    + "|page|address|addr|contract|price|product|plan|sku|tenant|org|organization|uuid|guid|rev|revision|ref|tag"
                    + "|release|build|branch)s?$"
                    + "|\\b(public|pub|pubkey)\\b|\\b(cache|sort|partition|foreign|site|host|env) key$");

    static SettingNameKind of(String key) {
        String words = BETWEEN_WORDS.matcher(key).replaceAll(" ").strip().toLowerCase(Locale.ROOT);
        if (PUBLISHED.matcher(words).matches()) {
            return PUBLIC;
        } else if (ENDS_SECRET.matcher(words).find()) {
            return SECRET;
        } else if (DESCRIBES.matcher(words).find()) {
            return HARMLESS;
        } else if (HAS_SECRET.matcher(words).find()) {
            return SUSPECT;
        }
        return HINTS.matcher(words).find() ? VAGUE : UNKNOWN;
    }
}
