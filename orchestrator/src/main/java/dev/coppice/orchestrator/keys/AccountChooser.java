package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.AgentStartupSettings;
import dev.coppice.orchestrator.agents.AvailableAccounts;
import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.agents.CredentialSource;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.agents.SecretClassifier;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import dev.coppice.orchestrator.error.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses an attempt's account as its agent would. One that is there but broken is reported, never passed over, so that
 * no other account is billed by surprise. Blocks.
 */
record AccountChooser(
        TaskSecrets secrets,
        LoginRefreshers logins,
        ConfigLoader config,
        ChosenAgentAndModel choice,
        CheckoutAgentSetupFinder checkout) {
    /** {@code own} is the shell that queued the task, or last replied to it. It is empty if there is none. */
    AccountSelectionResult choose(Map<String, String> own, List<Map<String, String>> others) {
        List<Map<String, String>> shells = own.isEmpty()
                ? others
                : Stream.concat(Stream.of(own), others.stream()).toList();
        Map<String, String> kept =
                choice.variables() != null ? choice.variables() : own.isEmpty() ? null : harmlessOf(own);
        AccountPin pin = choice.account();
        AccountSelectionResult first = null;
        AccountSelectionResult otherKey = null;
        for (Map<String, String> shell : shells) {
            Map<String, String> steered = steered(shell, kept);
            AccountSelectionResult found = among(settings(steered), pin);
            first = first == null ? found : first;
            ResolvedAccount account = found.account();
            if (found.isEmpty()) {
                continue;
            }
            if (account == null
                    || !found.isReady()
                    || account.fingerprint() == null
                    || (pin != null && account.fingerprint().equals(pin.fingerprint()))) {
                return found;
            }
            if (otherKey == null
                    && (pin == null || pin.fingerprint() == null)
                    && (steered.equals(shell) || isChosenBy(shell, account))) {
                return found;
            }
            otherKey = otherKey == null ? found : otherKey;
        }
        return otherKey == null ? Objects.requireNonNull(first) : withOtherKey(otherKey);
    }

    private Map<String, String> harmlessOf(Map<String, String> shell) {
        return settings(shell).harmlessVariables();
    }

    private AgentStartupSettings settings(Map<String, String> shell) {
        return new AgentStartupSettings(
                choice.agent(),
                config.current().definition(choice.agent()),
                config.folders().home(),
                shell,
                checkout);
    }

    /** The shell's secrets, with the task's own base URL, config folder and switches. */
    private Map<String, String> steered(Map<String, String> shell, @Nullable Map<String, String> kept) {
        AgentDefinition agent = config.current().definition(choice.agent());
        Map<String, String> steered = new HashMap<>(shell);
        if (kept != null) {
            steered.entrySet()
                    .removeIf(entry -> agent.rules().steers(entry.getKey())
                            && !agent.readsSecretFrom(entry.getKey())
                            && !SecretClassifier.looksSecret(entry.getKey(), entry.getValue()));
            steered.putAll(kept);
        }
        return steered;
    }

    /** A shell's key goes only where that shell would send it. */
    private boolean isChosenBy(Map<String, String> shell, ResolvedAccount account) {
        try {
            return AvailableAccounts.of(settings(shell), choice.model()).all().stream()
                    .anyMatch(own ->
                            own.name().equals(account.name()) && own.provider().equals(account.provider()));
        } catch (Refusal brokenThere) {
            return false;
        }
    }

    private AccountSelectionResult withOtherKey(AccountSelectionResult found) {
        ResolvedAccount account = Objects.requireNonNull(found.account());
        String variable = Objects.requireNonNull(((CredentialSource.Value) account.credential()).variable());
        return new AccountSelectionResult(
                found.settings(),
                account,
                new TurnSecretsAndSetup.Missing(
                        what() + " for " + account.provider() + " that the task was queued with",
                        List.of(variable),
                        List.of(),
                        false),
                null);
    }

    private String what() {
        return "the key of " + choice.agent();
    }

    private AccountSelectionResult among(AgentStartupSettings settings, @Nullable AccountPin pin) {
        if (!settings.agent().usesGateway()) {
            return new AccountSelectionResult(settings, null, null, null);
        }
        AvailableAccounts offer = AvailableAccounts.of(settings, choice.model());
        List<ResolvedAccount> accounts = pin == null
                ? offer.candidates()
                : offer.all().stream().filter(pin::names).toList();
        if (accounts.isEmpty()) {
            return pin == null
                    ? new AccountSelectionResult(
                            settings,
                            null,
                            null,
                            Refusal.badInput("the agent " + choice.agent() + " has no account for the model "
                                    + (choice.model() == null ? settings.model() : choice.model())
                                    + "; begin its name with "
                                    + offer.all().stream()
                                            .map(account -> account.name() + "/")
                                            .collect(Collectors.joining(" or "))
                                    + ", or add one under `accounts` in config.yaml"))
                    : new AccountSelectionResult(
                            settings,
                            null,
                            new TurnSecretsAndSetup.Missing(
                                    "the account " + pin.name() + " at " + pin.provider(),
                                    List.of(),
                                    List.of("the settings of " + choice.agent()
                                            + " no longer have it; put it back, or queue the task anew"),
                                    false),
                            null);
        }
        for (ResolvedAccount account : accounts) {
            try {
                if (hasCredential(account, settings)) {
                    return new AccountSelectionResult(settings, account, null, null);
                }
            } catch (Refusal problem) {
                TurnSecretsAndSetup.Missing missing =
                        new TurnSecretsAndSetup.Missing(what(), List.of(), List.of(problem.getMessage()), true);
                boolean mayPass = problem.kind() != Refusal.Kind.BAD_INPUT
                        || account.credential() instanceof CredentialSource.Source;
                return new AccountSelectionResult(
                        settings, account, missing, mayPass ? unserved(account, pin) : problem);
            }
        }
        return new AccountSelectionResult(settings, accounts.get(0), lacking(accounts), unserved(accounts.get(0), pin));
    }

    private @Nullable Refusal unserved(ResolvedAccount account, @Nullable AccountPin pin) {
        return pin != null || account.listed().needs() == null
                ? null
                : Refusal.badInput("Coppice cannot run " + choice.agent() + " as you have set it up: "
                        + account.listed().needs());
    }

    private TurnSecretsAndSetup.Missing lacking(List<ResolvedAccount> accounts) {
        List<String> variables = accounts.stream()
                .flatMap(account -> account.credential() instanceof CredentialSource.Unset unset
                        ? unset.variables().stream()
                        : Stream.empty())
                .distinct()
                .toList();
        List<String> logIn = accounts.stream()
                .flatMap(account -> account.credential() instanceof CredentialSource.Login login
                        ? Stream.of("log in " + login.format().loginAdvice())
                        : Stream.empty())
                .distinct()
                .toList();
        return new TurnSecretsAndSetup.Missing(
                what(),
                variables,
                variables.isEmpty() && logIn.isEmpty()
                        ? List.of("its settings no longer have one; put it back")
                        : logIn,
                false);
    }

    private boolean hasCredential(ResolvedAccount account, AgentStartupSettings settings) {
        CredentialSource credential = account.credential();
        if (credential instanceof CredentialSource.Unsupported unsupported) {
            throw Refusal.badInput(
                    "Coppice cannot run " + choice.agent() + " as you have set it up: " + unsupported.reason());
        }
        if (credential instanceof CredentialSource.Source key) {
            return secrets.read(key.source()).isPresent();
        }
        if (!(credential instanceof CredentialSource.Login login)) {
            return !(credential instanceof CredentialSource.Unset);
        }
        LoginRefresher refresher = logins.of(login.format());
        Optional<LoginFile> file = refresher.read(login.format());
        if (file.isPresent()
                && login.format().terms() != null
                && !account.name().equals(settings.agent().account())) {
            requireConsent(login.format());
        }
        Optional<String> problem = file.flatMap(found -> refresher.problem(login.format(), found));
        if (problem.isPresent()) {
            throw Refusal.unavailable(problem.get());
        }
        return file.isPresent();
    }

    private void requireConsent(LoginFileFormat login) {
        Boolean allowed = config.latest().useLogins().get(choice.agent());
        String use = choice.agent() + " would use the login in " + login.file();
        if (allowed == null) {
            throw Refusal.askingAboutLogin(
                    choice.agent(),
                    use
                            + ". Coppice would read its token, send that with each request, and refresh it in place, which has not been tried on the live service. "
                            + login.terms() + " Either export an API key, or allow this with `useLogins: {"
                            + choice.agent() + ": true}` in config.yaml");
        }
        if (!allowed) {
            throw Refusal.badInput(
                    use + ", which `useLogins` in config.yaml forbids; export an API key, or change that");
        }
    }
}
