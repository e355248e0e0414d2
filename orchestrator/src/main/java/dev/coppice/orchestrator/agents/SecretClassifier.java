package dev.coppice.orchestrator.agents;

import dev.coppice.worker.home.CredentialFinder;
import dev.coppice.worker.output.UrlTokenFinder;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells secrets from harmless values in an agent's settings and variables. */
public final class SecretClassifier {
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i)(.*[_-])?(api[_-]?key|key|token|secret|password|pat|credentials?|headers|authorization)");

    private static final Pattern PATTERN = Pattern.compile("(?s)([|(\\[\\\\]|\\.[*+]).*");

    private SecretClassifier() {}

    /** By the name alone, for a value that is not at hand. */
    static boolean isSecretName(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    /** For a variable. A key may be as plain as "ollama", so its name is enough. */
    public static boolean looksSecret(String name, String value) {
        return (isSecretName(name) && !value.matches("\\d{0,11}|true|false"))
                || !CredentialFinder.inSetting(name, value, true).isEmpty();
    }

    /** The credentials in the value of a setting, or in a command line. */
    static Set<String> in(String key, String value) {
        // A guard that looks for secrets has patterns in their place.
        return CredentialFinder.inSetting(key, value, false).stream()
                .filter(found -> !PATTERN.matcher(found).matches())
                .collect(Collectors.toSet());
    }

    /** Whether a word of a command line is a secret, or a header or URL that holds one. */
    static boolean isSecretArgument(String word) {
        String[] pair = word.split("[:=]\\s*", 2);
        return word.contains("://")
                ? !UrlTokenFinder.inService(word).isEmpty()
                : !CredentialFinder.inSetting(
                                pair.length == 2 ? pair[0].replaceFirst("^-+", "") : "argument",
                                pair[pair.length - 1],
                                true)
                        .isEmpty();
    }
}
