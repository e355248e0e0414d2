package dev.coppice.worker.packages;

import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises a package manager's complaint that a registry wants a token. */
public final class RegistryLoginHint {
    private static final Pattern REFUSED = Pattern.compile(
            "code E401|ERR_PNPM_FETCH_401|YN0041|Request failed \\\\?\"401|User for \\S+: |401 Error, Credentials"
                    + "|lack of valid authentication|Could not transfer .*\\b401\\b|no token found for|token rejected for");

    private RegistryLoginHint() {}

    public static Optional<String> in(String output) {
        return Optional.of(output)
                .filter(REFUSED.asPredicate())
                .map(
                        found -> "a package registry asked for a token, or refused yours; Coppice adds"
                                + " the one that your own settings in the home, such as ~/.npmrc, hold for it, and `coppice doctor` lists what it found");
    }
}
