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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The variables of the user's shells, as the server started with them and as commands hand them over. In memory only. */
public final class UserEnvironment {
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

    private static final String BACKUP = "keys";

    private final ConfigLoader settings;
    private final SupervisorPipe supervisor;
    private final ShellEnvironments shells;
    private final Map<String, String> environment;
    private final Consumer<Set<String>> onArrival;

    /** The copy in the supervisor's memory, from which the server after a crash goes on. */
    private record Backup(Map<String, String> environment, ShellEnvironments.Copy shells) {}

    /** Starts from the environment of whoever started the server. */
    public UserEnvironment(ConfigLoader settings, Map<String, String> environment) {
        this(settings, environment, SupervisorPipe.none(), names -> {});
    }

    /** {@code onArrival} gets the names of variables that are handed over later, and may block. */
    public UserEnvironment(
            ConfigLoader settings,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Consumer<Set<String>> onArrival) {
        this.settings = settings;
        this.supervisor = supervisor;
        this.onArrival = onArrival;
        this.shells = new ShellEnvironments(environment);
        this.environment = new ConcurrentHashMap<>(environment);
        this.environment.put("HOME", settings.folders().home().toString());
        Optional<Backup> earlier = supervisor.kept(BACKUP, Backup.class);
        if (earlier.isPresent()) {
            this.environment.putAll(earlier.get().environment());
            shells.restore(earlier.get().shells());
        } else if (supervisor.onDemand()) {
            // A shell without a key must not get that of the command which happened to start the server.
            shells.demoteServers();
        }
    }

    /** The server's own, with the latest value handed over for each variable. */
    public Map<String, String> variables() {
        return Map.copyOf(environment);
    }

    /** For commands that need no agent's key, such as notifications. */
    public Map<String, String> withoutAgentKeys() {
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
            backUp();
            onArrival.accept(shell.keySet());
        }
    }

    /** Synchronized, so that an older copy never overwrites a newer. */
    private synchronized void backUp() {
        supervisor.keep(BACKUP, new Backup(new TreeMap<>(environment), shells.copy()));
    }

    ShellEnvironments shells() {
        return shells;
    }

    /** Those of a shell's variables that Coppice itself reads. */
    Map<String, String> accepted(@Nullable Map<String, String> variables) {
        Map<String, String> accepted = usable(variables);
        if (!accepted.isEmpty()) {
            List<String> wanted = ownVariables();
            accepted.keySet().removeIf(name -> !wanted.contains(name) && !UserRegistrySettings.reads(name));
        }
        return accepted;
    }

    static Map<String, String> usable(@Nullable Map<String, String> variables) {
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
