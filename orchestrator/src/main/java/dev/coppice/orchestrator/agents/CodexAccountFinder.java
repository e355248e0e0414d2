package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The accounts that Codex's own settings define or rule out. Blocks. */
record CodexAccountFinder(AgentStartupSettings settings, AvailableAccounts listed) {
    static final String PREFIX = "provider:";

    AvailableAccounts offer() {
        List<ResolvedAccount> usual =
                listed.candidates().stream().filter(this::mayUse).toList();
        List<ResolvedAccount> all = new ArrayList<>(listed.all());
        List<ResolvedAccount> chosen = new ArrayList<>();
        String id = settings.at("/model_provider").asText("openai");
        settings.at("/model_providers").properties().forEach(provider -> {
            List<ResolvedAccount> accounts = ofProvider(provider.getKey(), provider.getValue());
            all.addAll(accounts);
            chosen.addAll(provider.getKey().equals(id) ? accounts : List.of());
        });
        boolean builtIn = id.equals("openai")
                || listed.candidates().stream()
                        .anyMatch(account -> account.listed().when().contains("${/model_provider}=" + id));
        if (builtIn) {
            return new AvailableAccounts(all, usual.stream().map(this::checked).toList());
        }
        return new AvailableAccounts(
                all,
                chosen.isEmpty()
                        ? List.of(all.get(0)
                                .with(new CredentialSource.Unsupported("its model_provider " + TerminalText.line(id, 40)
                                        + " has no base_url under model_providers; add one")))
                        : chosen);
    }

    private boolean mayUse(ResolvedAccount account) {
        boolean subscription = account.name().equals("login") || account.name().equals("token");
        String method = settings.at("/forced_login_method").asText();
        if (account.name().equals("login") && account.credential() instanceof CredentialSource.Login login) {
            JsonNode saved = AgentSettingsFile.treeOrEmpty(
                    settings.path(login.format().file()).orElseThrow());
            String mode = saved.path("auth_mode").asText(saved.hasNonNull("OPENAI_API_KEY") ? "apikey" : "chatgpt");
            return !mode.equals("apikey") && !method.equals("api");
        }
        return !account.listed().when().isEmpty() || !method.equals(subscription ? "api" : "chatgpt");
    }

    private ResolvedAccount checked(ResolvedAccount account) {
        if (account.name().equals("token")
                && account.credential() instanceof CredentialSource.Value token
                && token.variable() != null
                && !token.secret().startsWith("at-")) {
            return account.with(
                    new CredentialSource.Unsupported(
                            "CODEX_ACCESS_TOKEN does not begin with at-, so it is an agent identity and no bearer token; unset it, or use an access token"));
        }
        String store = settings.at("/cli_auth_credentials_store").asText("file");
        if (account.credential() instanceof CredentialSource.Login
                && (store.equals("keyring")
                        || (store.equals("auto")
                                && !Files.exists(settings.folder().resolve("auth.json"))))) {
            return account.with(
                    new CredentialSource.Unsupported(
                            "its login is in the system's keyring (cli_auth_credentials_store), which Coppice cannot read; export CODEX_API_KEY, or keep the login in a file"));
        }
        return account;
    }

    private List<ResolvedAccount> ofProvider(String id, JsonNode provider) {
        if (!provider.path("base_url").isTextual()) {
            return List.of();
        }
        Map<String, String> headers = new TreeMap<>();
        provider.path("http_headers")
                .properties()
                .forEach(
                        header -> headers.put(header.getKey(), header.getValue().asText()));
        provider.path("env_http_headers")
                .properties()
                .forEach(header -> settings.variable(header.getValue().asText())
                        .ifPresent(value -> headers.put(header.getKey(), value)));
        CredentialSource own = credential(id, provider);
        List<ResolvedAccount> bases = own instanceof CredentialSource.None
                        && provider.path("requires_openai_auth").asBoolean()
                ? listed.all().stream()
                        .filter(account -> account.listed().when().isEmpty() && mayUse(account))
                        .map(account -> checked(account).named(PREFIX + id + "/" + account.name()))
                        .toList()
                : listed.named("login").stream()
                        .map(account -> new ResolvedAccount(
                                PREFIX + id, account.listed(), account.upstream(), "", own, Map.of()))
                        .toList();
        return bases.stream()
                .map(account ->
                        account.withHeaders(headers).at(provider.get("base_url").asText(), settings.agent()))
                .toList();
    }

    private CredentialSource credential(String id, JsonNode provider) {
        if (provider.has("aws") || provider.has("gateway_oauth")) {
            return new CredentialSource.Unsupported("its provider " + TerminalText.line(id, 40)
                    + " signs requests with AWS or OAuth credentials; give it an env_key or an auth command");
        }
        if (provider.at("/auth/command").isTextual()) {
            String command = Stream.concat(
                            Stream.of(provider.at("/auth/command")),
                            provider.at("/auth/args").valueStream())
                    .map(JsonNode::asText)
                    .map(word -> word.matches("[\\w./~-]+") ? word : ShellQuoting.of(word))
                    .collect(Collectors.joining(" "));
            return new CredentialSource.Source(new SecretSource(
                    null,
                    null,
                    (provider.at("/auth/cwd").isTextual()
                                    ? "cd "
                                            + ShellQuoting.of(
                                                    provider.at("/auth/cwd").asText()) + " && "
                                    : "")
                            + command));
        }
        if (provider.has("env_key")) {
            return settings.credentialIn(provider.get("env_key").asText());
        }
        return provider.has("experimental_bearer_token")
                ? settings.credentialAt(JsonPointer.compile("/model_providers")
                        .appendProperty(id)
                        .appendProperty("experimental_bearer_token")
                        .toString())
                : new CredentialSource.None();
    }
}
