package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.settings.Account;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.spec.GatewaySpec;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An account with the user's own settings filled in. It may hold secrets, and is never stored.
 *
 * @param listed its entry in the agent's definition, for routes and what the agent is told
 * @param headers what the gateway adds beside the key
 */
public record ResolvedAccount(
        String name,
        Account listed,
        URI upstream,
        String path,
        CredentialSource credential,
        Map<String, String> headers) {
    private static final int FINGERPRINT_DIGITS = 8;

    public String provider() {
        return upstream.toString().replaceFirst("/+$", "") + path;
    }

    public List<String> routes() {
        return Objects.requireNonNullElse(listed.routes(), GatewaySpec.DEFAULT_ROUTES).stream()
                .map(route -> Account.withPath(route, path))
                .toList();
    }

    /** What the gateway adds to each request. */
    public Map<String, String> headersWith(String secret) {
        String[] header = Objects.requireNonNullElse(listed.keyHeader(), "Authorization: Bearer {key}")
                .split(": ", 2);
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.put(header[0], header[1]);
        all.putAll(headers);
        all.replaceAll((name, value) -> value.replace("{key}", secret));
        return all;
    }

    /** Null unless the key is a shell's. It is too short to confirm a guess of the key. */
    public @Nullable String fingerprint() {
        return credential instanceof CredentialSource.Value value && value.variable() != null
                ? TextListHash.of(List.of(value.secret())).substring(0, FINGERPRINT_DIGITS)
                : null;
    }

    ResolvedAccount named(String other) {
        return new ResolvedAccount(other, listed, upstream, path, credential, headers);
    }

    ResolvedAccount with(CredentialSource other) {
        return new ResolvedAccount(name, listed, upstream, path, other, headers);
    }

    ResolvedAccount withHeaders(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(headers);
        all.putAll(more);
        return new ResolvedAccount(name, listed, upstream, path, credential, all);
    }

    /** At the base URL that the user's settings name. An {@code upstream} in config.yaml still comes first. */
    ResolvedAccount at(String baseUrl, AgentDefinition agent) {
        Matcher url = Pattern.compile("(https?://[\\w.:\\[\\]-]+)((?:/[\\w.~%:@+=-]+)*)/*")
                .matcher(baseUrl.strip());
        try {
            if (url.matches()) {
                URI origin = new URI(url.group(1));
                return new ResolvedAccount(
                        name,
                        listed,
                        Objects.requireNonNullElse(agent.upstream(), origin),
                        url.group(2),
                        credential,
                        headers);
            }
        } catch (URISyntaxException badBrackets) {
            // Refused below, like any other form.
        }
        return with(
                new CredentialSource.Unsupported(
                        "its base URL is not of the form http[s]://HOST[:PORT][/PATH]; correct it, and move any password to a header"));
    }

    @Override
    public String toString() {
        return name + " at " + provider();
    }
}
