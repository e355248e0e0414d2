package dev.coppice.orchestrator.keys;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.ProfileResolver;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.packages.UserRegistrySettings;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's variables and the secrets read with them, in memory only. */
public final class Keyring {
    static final List<String> PROXY_VARIABLES =
            List.of("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy");

    /** What a task takes from the shell that queued it, besides secrets. */
    static final List<String> SHELL_VARIABLES = Stream.of(
                    ToolchainExposer.VARIABLES, UserRegistrySettings.VARIABLES, PROXY_VARIABLES)
            .flatMap(Collection::stream)
            .toList();

    /** For signing, pushing and pull requests, which happen on the host. */
    private static final List<String> PUSH_VARIABLES = List.of(
            "SSH_AUTH_SOCK",
            "GNUPGHOME",
            "GIT_SSH_COMMAND",
            "GH_TOKEN",
            "GITHUB_TOKEN",
            "GH_ENTERPRISE_TOKEN",
            "GH_HOST",
            "GITLAB_TOKEN",
            "GITLAB_HOST");

    private final ConfigLoader settings;
    private final LoginRefreshers logins;
    private final ShellEnvironments shells;
    private final KeyringBackup backup;
    private final Map<String, String> environment;
    private final Map<Long, Kept> byTask = new ConcurrentHashMap<>();
    private final Consumer<Set<String>> onArrival;

    private record Kept(TaskSecrets secrets, Instant at) {}

    /** Starts from the environment of whoever started the server. */
    public Keyring(ConfigLoader settings, Map<String, String> environment) {
        this(settings, environment, SupervisorPipe.none(), names -> {});
    }

    /** {@code onArrival} gets the names of variables that are handed over later, and may block. */
    public Keyring(
            ConfigLoader settings,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Consumer<Set<String>> onArrival) {
        this.onArrival = onArrival;
        this.logins = new LoginRefreshers(settings.folders().home());
        this.settings = settings;
        this.shells = new ShellEnvironments(environment);
        this.environment = new ConcurrentHashMap<>(environment);
        this.environment.put("HOME", settings.folders().home().toString());
        backup = new KeyringBackup(supervisor);
        Optional<KeyringBackup.Shared> earlier = backup.shared();
        if (earlier.isPresent()) {
            this.environment.putAll(earlier.get().environment());
            shells.restore(earlier.get().shells());
        } else if (supervisor.onDemand()) {
            // A shell without a key must not get that of the command which happened to start the server.
            shells.demoteServers();
        }
        Map<Map<String, String>, Map<String, String>> read = new HashMap<>();
        backup.tasks()
                .forEach((task, keys) -> byTask.put(
                        task,
                        new Kept(secrets(read.computeIfAbsent(keys.shell(), this::accepted), keys), Instant.now())));
    }

    /** The server's own, with the latest value handed over for each variable. */
    public Map<String, String> environment() {
        return Map.copyOf(environment);
    }

    /** For commands that need no agent's key, such as notifications. */
    public Map<String, String> environmentWithoutKeys() {
        Map<String, String> rest = new HashMap<>(environment);
        variablesOf(agentSources(settings.current())).forEach(rest::remove);
        return rest;
    }

    /** What a command should hand over from its shell. An agent's settings may name any variable, hence the star. Blocks. */
    public List<String> wantedVariables() {
        return Stream.concat(ownVariables().stream(), Stream.of("*")).toList();
    }

    /** The variables that a waiting task needs from the right shell, even if the server has another's. */
    public Set<String> awaitedVariables() {
        return Set.copyOf(shells.awaited());
    }

    /** Those that Coppice itself reads. */
    private List<String> ownVariables() {
        Config config = settings.latest();
        return Stream.of(
                        SHELL_VARIABLES.stream(),
                        Stream.of(UserRegistrySettings.REGISTRY_VARIABLES),
                        UserRegistrySettings.read(settings.folders().home(), environment)
                                .referencedVariables()
                                .stream(),
                        PUSH_VARIABLES.stream(),
                        variablesOf(sources(config)),
                        config.channels().stream().flatMap(channel -> channel.variables().stream()))
                .flatMap(Function.identity())
                .distinct()
                .toList();
    }

    /** The variables that agents' keys and secrets come from. Blocks. */
    public Stream<String> secretVariables() {
        return variablesOf(sources(settings.current())).distinct();
    }

    /** Every secret that the agents, forges and profiles name. Blocks. */
    public Stream<SecretSource> sources(Config config) {
        ProfileResolver profiles = settings.profiles(config);
        Stream<SecretSource> tokens = config.forges().stream().flatMap(forge -> Stream.ofNullable(forge.token()));
        return Stream.concat(
                Stream.concat(agentSources(config), tokens),
                profiles.names().stream().flatMap(name -> {
                    try {
                        return profiles.resolve(name).secrets().values().stream();
                    } catch (Refusal broken) {
                        // The task that uses it is told.
                        return Stream.empty();
                    }
                }));
    }

    public void handOver(@Nullable Map<String, String> variables) {
        Map<String, String> accepted = accepted(variables);
        environment.putAll(accepted);
        Map<String, String> shell = usable(variables);
        if (!shell.isEmpty()) {
            Collection<AgentDefinition> agents = settings.current().agents().values();
            Set<String> keys = variablesOf(agentSources(settings.current())).collect(Collectors.toSet());
            shells.remember(
                    shell,
                    name -> keys.contains(name)
                            || agents.stream().anyMatch(agent -> agent.rules().steers(name)));
            backup.keep(() -> new KeyringBackup.Shared(new TreeMap<>(environment), shells.copy()));
            onArrival.accept(shell.keySet());
        }
    }

    /** The secrets of a new task. Its own shell's variables come first, so that two tasks can use different keys. */
    public TaskSecrets secretsFor(@Nullable Map<String, String> variables) {
        handOver(variables);
        Map<String, String> shell = usable(variables);
        return secrets(
                accepted(variables),
                new KeyringBackup.TaskKeys(shell, shell, shell.isEmpty() ? 0 : shells.now(), Map.of()));
    }

    private TaskSecrets secrets(Map<String, String> own, KeyringBackup.TaskKeys keys) {
        return new TaskSecrets(settings, own, keys, this::environment, shells, logins);
    }

    /** Holds the secrets until {@link #forgetEnded} finds that the task has ended, or was never stored. */
    public void keep(long task, TaskSecrets secrets) {
        byTask.put(task, new Kept(secrets, Instant.now()));
        backup.keep(task, secrets.keys());
    }

    /** For a task that an earlier server queued, so that its secrets too are read only once. */
    public void adopt(long task) {
        byTask.computeIfAbsent(task, id -> new Kept(freshSecrets(), Instant.now()));
    }

    /** Reads the task's secrets afresh, since a retry may be for a key that was wrong. */
    public void renew(long task, Map<String, String> variables) {
        keep(task, secretsFor(variables));
    }

    /** Lets tasks take their model's key from this shell. Their other secrets and variables stay their own. */
    public void offerKey(Set<Long> tasks, Map<String, String> variables) {
        Map<String, String> keyShell = usable(variables);
        for (long task : tasks) {
            keep(task, secretsOf(task).takingKeyFrom(keyShell));
        }
    }

    /** The one that is kept for the task, or else a fresh one. */
    public TaskSecrets secretsOf(long task) {
        Kept kept = byTask.get(task);
        return kept == null ? freshSecrets() : kept.secrets();
    }

    /** Reads each secret anew, and lasts only as long as its caller holds it. */
    public TaskSecrets freshSecrets() {
        return secrets(Map.of(), new KeyringBackup.TaskKeys(Map.of(), Map.of(), 0, Map.of()));
    }

    /**
     * Drops the secrets of tasks that are over, however that came about.
     *
     * @param keptBefore spares newer ones, since they are kept before their task is stored or reopened
     * @param ended picks those of the given tasks that have ended or do not exist
     */
    public void forgetEnded(Instant keptBefore, UnaryOperator<Set<Long>> ended) {
        Map<Long, Kept> old = new HashMap<>(byTask);
        old.values().removeIf(kept -> !kept.at().isBefore(keptBefore));
        if (!old.isEmpty()) {
            ended.apply(Set.copyOf(old.keySet())).forEach(task -> byTask.remove(task, old.get(task)));
        }
        // This also brings the copy up to the secrets that were read late.
        backup.keepOnly(() -> byTask.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().secrets().keys())));
    }

    private Map<String, String> accepted(@Nullable Map<String, String> variables) {
        Map<String, String> accepted = usable(variables);
        if (!accepted.isEmpty()) {
            List<String> wanted = ownVariables();
            accepted.keySet().removeIf(name -> !wanted.contains(name) && !UserRegistrySettings.reads(name));
        }
        return accepted;
    }

    private static Map<String, String> usable(@Nullable Map<String, String> variables) {
        Map<String, String> usable = new HashMap<>(requireNonNullElse(variables, Map.of()));
        usable.entrySet()
                .removeIf(entry -> entry.getValue() == null
                        || entry.getValue().isBlank()
                        || entry.getValue().indexOf('\0') >= 0
                        || !entry.getKey().matches("[^=\\x00]+"));
        return usable;
    }

    private static Stream<SecretSource> agentSources(Config config) {
        return config.agents().values().stream().flatMap(AgentDefinition::secretSources);
    }

    private static Stream<String> variablesOf(Stream<SecretSource> sources) {
        return sources.flatMap(source -> Stream.ofNullable(source.env()));
    }
}
