package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.Account;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An agent's accounts under one shell and the user's settings.
 *
 * @param all among which a task finds the one that it was queued with
 * @param candidates those that the agent itself would try, in its order
 */
public record AvailableAccounts(List<ResolvedAccount> all, List<ResolvedAccount> candidates) {
    private static final Pattern BETWEEN_HEADERS = Pattern.compile("\\n|,(?=\\s*[\\w-]+:)");

    public static AvailableAccounts of(AgentStartupSettings settings, @Nullable String model) {
        AgentDefinition agent = settings.agent();
        List<ResolvedAccount> all = new ArrayList<>();
        agent.allAccounts().forEach((name, account) -> all.add(filled(name, account, settings)));
        List<ResolvedAccount> serving =
                all.stream().filter(account -> account.listed().serves(model)).toList();
        if (agent.account() != null) {
            AvailableAccounts own = settings.reader().accounts(settings, new AvailableAccounts(all, serving), model);
            return new AvailableAccounts(
                    own.all(),
                    own.all().stream()
                            .filter(account -> account.name().equals(agent.account())
                                    && account.listed().serves(model))
                            .toList());
        }
        List<ResolvedAccount> candidates = serving.stream()
                .filter(account -> account.listed().when().stream().anyMatch(settings::holds))
                // An upstream in config.yaml supplies what these would be refused for lacking.
                .filter(account -> agent.upstream() == null
                        || account.listed().when().stream()
                                .anyMatch(
                                        condition -> !condition.matches("(!\\S+( & )?)+") && settings.holds(condition)))
                .findFirst()
                .map(List::of)
                .orElseGet(() -> usual(serving, agent));
        return settings.reader().accounts(settings, new AvailableAccounts(all, candidates), model);
    }

    /** The agent's own key in config.yaml leaves one. */
    private static List<ResolvedAccount> usual(List<ResolvedAccount> serving, AgentDefinition agent) {
        List<ResolvedAccount> usual = serving.stream()
                .filter(account -> account.listed().when().isEmpty())
                .toList();
        return agent.key() == null
                ? usual
                : usual.stream()
                        .sorted(Comparator.comparing(account -> !account.name().equals("api")))
                        .limit(1)
                        .toList();
    }

    private static ResolvedAccount filled(String name, Account account, AgentStartupSettings settings) {
        Map<String, String> headers = new TreeMap<>();
        account.headers()
                .forEach((header, template) ->
                        settings.first(List.of(template)).ifPresent(value -> headers.put(header, value)));
        settings.first(settings.rules().headers()).stream()
                .flatMap(BETWEEN_HEADERS::splitAsStream)
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2 && pair[0].strip().matches("[\\w-]+") && !pair[1].isBlank())
                .forEach(pair -> headers.put(pair[0].strip(), pair[1].strip()));
        ResolvedAccount listed = new ResolvedAccount(
                name,
                account,
                account.upstream(),
                Objects.requireNonNullElse(account.path(), "").replaceFirst("/+$", ""),
                credential(account, settings),
                headers);
        List<String> baseUrl = account.baseUrl().isEmpty() && account.when().isEmpty()
                ? settings.rules().baseUrl()
                : account.baseUrl();
        return settings.first(baseUrl)
                .filter(url -> settings.agent().upstream() == null)
                .map(url -> listed.at(url, settings.agent()))
                .orElse(listed);
    }

    private static CredentialSource credential(Account account, AgentStartupSettings settings) {
        if (account.unsupported() != null) {
            return settings.first(List.of(account.unsupported()))
                    .<CredentialSource>map(CredentialSource.Unsupported::new)
                    .orElse(new CredentialSource.Unset(List.of()));
        }
        CredentialSource found = key(account, settings);
        return found instanceof CredentialSource.Unset && account.keyOptional() ? new CredentialSource.None() : found;
    }

    private static CredentialSource key(Account account, AgentStartupSettings settings) {
        SecretSource key = account.key();
        if (key != null && key.env() != null) {
            return settings.credentialIn(key.env());
        }
        if (key != null && key.command() != null && key.command().matches("\\$\\{[^}]+}")) {
            return settings.fill(key.command())
                    .<CredentialSource>map(
                            command -> new CredentialSource.Source(new SecretSource(null, null, command)))
                    .orElse(new CredentialSource.Unset(List.of()));
        }
        if (key != null) {
            return new CredentialSource.Source(key);
        }
        if (account.keySetting() != null) {
            return settings.credentialAt(account.keySetting());
        }
        return account.login() == null
                ? new CredentialSource.None()
                : new CredentialSource.Login(account.login()
                        .located(path -> settings.shown(settings.path(path).orElseThrow())));
    }

    Optional<ResolvedAccount> named(String name) {
        return all.stream().filter(account -> account.name().equals(name)).findFirst();
    }
}
