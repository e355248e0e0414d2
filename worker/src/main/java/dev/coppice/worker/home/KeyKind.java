package dev.coppice.worker.home;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the name of a setting says about its value. */
enum KeyKind {
    /** Such as {@code DB_PASSWORD}: any value is a credential. */
    SECRET,
    /** Such as {@code STRIPE_KEY} or {@code auth}: a value that is no plain word is one. */
    SUSPECT,
    /** Such as {@code TOKEN_URL} or {@code PUBLIC_KEY}. */
    HARMLESS,
    UNKNOWN;

    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^A-Za-z]++|(?<=[a-z])(?=[A-Z])");
    private static final String SECRET_WORD = "\\w*(password|passwd|passphrase|secret|token|apikey|accesskey|secretkey"
            + "|privatekey)|(store|key|require)?pass|pwd?|pat|psk|authorization|auth ident"
            + "|(api|access|account|secret|private|master|encryption|license|auth) key";
    private static final Pattern ENDS_SECRET = Pattern.compile("(^| )(" + SECRET_WORD + ")$");
    private static final Pattern HAS_SECRET = Pattern.compile(
            "(^| )((" + SECRET_WORD
                    + "|o?auth|credential|cred|cookie|salt|jwt|bearer)s?|\\w+ key|client key data)( |$)|^bundle \\w+ .*(com|io|org)$");
    private static final Pattern DESCRIBES =
            Pattern.compile("(^| )(url|uri|file|path|dir|name|type|(?<!access key )id|user"
                    + "|username|login|email|host|hostname|port|endpoint|method|provider|mode|expiry|expiration|expires|at|ttl"
                    + "|timeout|header|helper|command|cmd|process|env|var|store|storage|length|alias|issuer|audience|domain|region"
                    + "|algorithm|scope|prefix|pattern|format|label|description|message|class|arn|sha|hash|commit|digest|checksum"
                    + "|integrity|fingerprint|version|bucket|project|model|location|source|strategy|policy)s?$"
                    + "|(^| )(public|publishable|pub)( |$)|(^| )(cache|sort|partition|foreign|site|host|env) key$");

    static KeyKind of(String key) {
        String words = String.join(" ", words(key));
        if (ENDS_SECRET.matcher(words).find() && !words.matches("(\\w+ )?public .*")) {
            return SECRET;
        } else if (DESCRIBES.matcher(words).find()) {
            return HARMLESS;
        }
        return HAS_SECRET.matcher(words).find() ? SUSPECT : UNKNOWN;
    }

    private static List<String> words(String key) {
        return BETWEEN_WORDS
                .splitAsStream(key)
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }
}
