package dev.coppice.orchestrator.keys;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.AgentSetupCollector;
import dev.coppice.orchestrator.agents.AgentStartupSettings;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.agents.CollectedAgentSetup;
import dev.coppice.orchestrator.agents.ConfiguredSandboxAccess;
import dev.coppice.orchestrator.agents.CredentialSource;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.spec.Secrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * One task's secrets. Each is read once, when the task is queued, so that a password manager need not be unlocked at
 * night. Every call may block.
 */
public final class TaskSecrets {
    private final ConfigLoader settings;
    private final Map<String, String> own;
    private final Map<String, String> shell;
    private final Map<String, String> keyShell;
    private final Supplier<Map<String, String>> shared;
    private final ShellEnvironments others;
    private final LoginRefreshers logins;

    /** A shell without a key does not get one that another shell left earlier. */
    private final long queuedAt;

    /** By {@link SecretSource#identity}. */
    private final Map<String, String> values = new ConcurrentHashMap<>();

    private final Map<List<?>, AccountSelectionResult> accounts = new ConcurrentHashMap<>();

    /** {@code own} are those of its shell's variables that Coppice itself reads. */
    TaskSecrets(
            ConfigLoader settings,
            Map<String, String> own,
            TaskSecretBackup.TaskKeys keys,
            Supplier<Map<String, String>> shared,
            ShellEnvironments others,
            LoginRefreshers logins) {
        this.settings = settings;
        this.own = own;
        this.shell = keys.shell();
        this.keyShell = keys.keyShell();
        this.shared = shared;
        this.others = others;
        this.logins = logins;
        queuedAt = keys.queuedAt();
        values.putAll(keys.values());
    }

    TaskSecretBackup.TaskKeys keys() {
        return new TaskSecretBackup.TaskKeys(shell, keyShell, queuedAt, new TreeMap<>(values));
    }

    TaskSecrets takingKeyFrom(Map<String, String> other) {
        return new TaskSecrets(
                settings, own, new TaskSecretBackup.TaskKeys(shell, other, queuedAt, values), shared, others, logins);
    }

    public Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(shared.get());
        // What the task's own shell left unset must not come from another's. Keys may.
        if (own.containsKey("PATH")) {
            environment
                    .keySet()
                    .removeIf(
                            name -> UserEnvironment.SHELL_VARIABLES.contains(name) || UserRegistrySettings.reads(name));
        }
        environment.putAll(own);
        return environment;
    }

    /** As {@link #grant}, for a turn that is about to run: a login that is due is refreshed first. */
    public TurnSecretsAndSetup forTurn(TurnSecretsRequest request) {
        Optional<ResolvedAccount> account =
                readyAccount(request).filter(found -> found.credential() instanceof CredentialSource.Login);
        account.ifPresent(found -> new RefreshingAccountKeySource(this, logins, () -> account).current());
        return grant(request);
    }

    /** Gathers what an agent needs, and says what is missing or cannot be served. */
    public TurnSecretsAndSetup grant(TurnSecretsRequest request) {
        ChosenAgentAndModel choice = request.choice();
        AgentDefinition agent = settings.current().definition(choice.agent());
        TurnSecretsAndSetup plain = withoutModel(choice, request.profile());
        CollectedAgentSetup setup = CollectedAgentSetup.empty();
        AccountSelectionResult chosen = null;
        Refusal refusal;
        Map<String, String> environment = environment();
        try {
            chosen = account(request);
            refusal = chosen.refusal();
            AgentStartupSettings found = chosen.settings();
            setup = AgentSetupCollector.carry(
                    found,
                    ConfiguredSandboxAccess.of(
                            agent,
                            request.profile(),
                            request.network(),
                            request.allow(),
                            settings.folders().home(),
                            request.path()),
                    choice,
                    chosen.account());
            if (chosen.account() != null && chosen.account().credential() instanceof CredentialSource.Login login) {
                setup.env()
                        .putAll(logins.of(login.format())
                                .read(login.format())
                                .map(LoginFile::variables)
                                .orElse(Map.of()));
            }
            // The gateway takes the proxy that the agent's own settings name.
            UserEnvironment.PROXY_VARIABLES.forEach(
                    name -> found.variable(name).ifPresent(value -> environment.putIfAbsent(name, value)));
            choice = choice.pinned(
                    choice.variables() != null || (shell.isEmpty() && !chosen.isReady())
                            ? choice.variables()
                            : found.harmlessVariables(),
                    chosen.isReady() ? chosen.pin() : choice.account());
        } catch (Refusal cannot) {
            refusal = cannot;
        }
        Optional<AccountSelectionResult> known = Optional.ofNullable(chosen);
        return new TurnSecretsAndSetup(
                plain.names(),
                new Secrets(
                        new RefreshingAccountKeySource(this, logins, () -> readyAccount(request)),
                        plain.secrets().values(),
                        environment,
                        setup.servers()),
                plain.missing().or(() -> known.map(AccountSelectionResult::missing)),
                Optional.ofNullable(refusal),
                known.map(AccountSelectionResult::account),
                choice,
                setup);
    }

    /** For a command, which gets the secrets of the agent and the profile, but no model. */
    public TurnSecretsAndSetup withoutModel(ChosenAgentAndModel choice, Profile profile) {
        List<TurnSecretsAndSetup.Missing> missing = new ArrayList<>();
        Map<String, SecretSource> sources = new TreeMap<>(profile.secrets());
        sources.putAll(settings.current().definition(choice.agent()).secrets());
        Map<String, String> secrets = new TreeMap<>();
        sources.forEach((variable, source) ->
                read(source, "the secret " + variable, missing).ifPresent(value -> secrets.put(variable, value)));
        return new TurnSecretsAndSetup(
                List.copyOf(sources.keySet()),
                new Secrets(RefreshingAccountKeySource.NONE, secrets, environment(), Map.of()),
                missing.stream().findFirst(),
                Optional.empty(),
                Optional.empty(),
                choice,
                CollectedAgentSetup.empty());
    }

    /** A key that has been read stays the task's, whatever becomes of the settings that named it. */
    private AccountSelectionResult account(TurnSecretsRequest request) {
        ChosenAgentAndModel choice = request.choice();
        AccountChooser chooser = new AccountChooser(this, logins, settings, choice, request.checkout());
        AccountSelectionResult now = chooser.choose(keyShell, others.since(choice.account() == null ? queuedAt : 0));
        AccountSelectionResult before = choice.account() == null ? null : accounts.get(key(request, choice.account()));
        if (before != null
                && (!now.isReady() || !Objects.equals(now.pin(), before.pin()))
                && before.account() != null
                && !(before.account().credential() instanceof CredentialSource.Login)) {
            return new AccountSelectionResult(now.settings(), before.account(), null, null);
        }
        AccountPin pin = now.pin();
        if (pin != null) {
            accounts.put(key(request, pin), now);
        }
        if (now.missing() != null) {
            others.awaited().addAll(now.missing().variables());
        } else if (now.account() != null
                && now.account().credential() instanceof CredentialSource.Value value
                && value.variable() != null) {
            others.awaited().remove(value.variable());
        }
        return now;
    }

    private static List<?> key(TurnSecretsRequest request, AccountPin pin) {
        return List.of(
                request.choice().agent(),
                request.checkout().folder(),
                pin.name(),
                pin.provider(),
                String.valueOf(pin.fingerprint()));
    }

    /** The gateway asks for each request, so the settings are read only while the account is not known. */
    private Optional<ResolvedAccount> readyAccount(TurnSecretsRequest request) {
        AccountPin pin = request.choice().account();
        List<?> key = pin == null ? List.of(request) : key(request, pin);
        AccountSelectionResult known = accounts.get(key);
        try {
            AccountSelectionResult chosen = known == null ? account(request) : known;
            if (chosen.isReady()) {
                accounts.put(key, chosen);
            }
            return Optional.of(chosen).filter(AccountSelectionResult::isReady).map(AccountSelectionResult::account);
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }

    /** No key and no secret. */
    public Secrets nothing() {
        return new Secrets(RefreshingAccountKeySource.NONE, Map.of(), environment(), Map.of());
    }

    private Optional<String> read(SecretSource source, String what, List<TurnSecretsAndSetup.Missing> missing) {
        try {
            Optional<String> value = read(source);
            if (value.isEmpty()) {
                String variable = requireNonNull(source.env());
                missing.add(new TurnSecretsAndSetup.Missing(what, List.of(variable), List.of(), false));
            }
            return value;
        } catch (Refusal e) {
            missing.add(new TurnSecretsAndSetup.Missing(what, List.of(), List.of(e.getMessage()), true));
            return Optional.empty();
        }
    }

    /** Refuses a file or command that fails. */
    synchronized Optional<String> read(SecretSource source) {
        Optional<String> value = Optional.ofNullable(values.get(source.identity()))
                .or(() -> source.read(source.command() == null ? environment() : forCommands()));
        value.ifPresent(found -> values.put(source.identity(), found));
        return value;
    }

    /** A key helper may need any variable of the shell, such as a cloud's profile. */
    private Map<String, String> forCommands() {
        Map<String, String> all = environment();
        all.putAll(shell);
        return all;
    }

    void forget(SecretSource source) {
        values.remove(source.identity());
    }
}
