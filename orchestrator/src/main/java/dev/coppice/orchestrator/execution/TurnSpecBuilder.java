package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.agents.CollectedAgentSetup;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.TurnSecretsRequest;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.AgentSetup;
import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.SetupCacheSharingKey;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TimeAndCostLimits;
import dev.coppice.worker.spec.TurnSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins an assignment with this machine's agents, profiles and keys into the worker's spec. Blocks. */
final class TurnSpecBuilder {
    private final CoppiceFolders folders;
    private final Config config;
    private final UserEnvironment user;
    private final TaskOptions options;
    private final Attempt attempt;
    private final AgentDefinition agent;
    private final boolean attached;
    private final Profile profile;
    private final Assignment assignment;
    private final List<Path> alsoHidden;

    /** {@code alsoHidden} are files with secrets that no setting names. */
    TurnSpecBuilder(ConfigLoader settings, UserEnvironment user, Assignment assignment, List<Path> alsoHidden) {
        this.assignment = assignment;
        this.alsoHidden = alsoHidden;
        this.folders = settings.folders();
        this.config = settings.current();
        this.user = user;
        this.options = assignment.options();
        this.attempt = assignment.attempt();
        AgentDefinition defined = config.definition(attempt.choice().agent());
        this.attached = attempt.turn().instruction().kind() == TurnKind.ATTACH;
        this.agent = attached ? defined.interactive() : defined;
        this.profile = settings.profiles(config).resolve(options.profile());
    }

    /** A turn that has begun keeps its account, so that one provider's key never goes to another's upstream. */
    TurnSecretsAndSetup secrets(TaskSecrets secrets, Optional<TurnSpec> begun) {
        ChosenAgentAndModel choice = attempt.choice();
        if (!assignment.runsAgent()) {
            return secrets.withoutModel(choice, profile);
        }
        Optional<GatewaySpec> gateway = begun.map(spec -> spec.agent().gateway());
        if (choice.account() == null && gateway.map(GatewaySpec::account).isPresent()) {
            GatewaySpec used = gateway.get();
            choice = choice.pinned(
                    choice.variables(),
                    new AccountPin(
                            requireNonNull(used.account()), used.upstream().toString(), "", null, null));
        }
        RepositorySpec repository = assignment.repository();
        CheckoutAgentSetupFinder checkout = options.request().on() == null
                ? new CheckoutAgentSetupFinder(
                        repository.root(), options.project().folder(), repository.base(), user.variables())
                : CheckoutAgentSetupFinder.NONE;
        return secrets.forTurn(new TurnSecretsRequest(
                choice,
                checkout,
                profile,
                options.network(),
                options.allow(),
                ProgramFinder.searchPath(userVariables())));
    }

    private Map<String, String> userVariables() {
        return options.request().on() == null ? options.userVariables() : ownVariables();
    }

    /** {@code kept} if the worktree and home of the last turn are still there. */
    TurnSpec write(RepositorySpec repository, TurnSecretsAndSetup turnSecrets, boolean kept) throws IOException {
        Findings findings = attempt.findings();

        double costBefore = requireNonNullElse(
                Attempt.findingsOf(attempt.beforeUser()).spent().costUsd(), 0.0);
        String session = attempt.session()
                .filter(id -> kept && !agent.resumeArgs().isEmpty())
                .orElse(null);
        TimeAndCostLimits budget = new TimeAndCostLimits(
                options.budget(),
                options.budget().minus(attempt.agentTime()),
                config.grace(),
                options.stall(),
                options.request().maxCost() == null ? null : options.request().maxCost() + costBefore);
        return new TurnSpec(
                assignment.id(),
                attempt.turn().number(),
                TurnPrompt.of(assignment, agent, session != null),
                options.request().setup(),
                config.cacheSetup() ? new SetupCacheSharingKey(options.profile(), listedPaths()) : null,
                assignment.check(),
                assignment.project(),
                attempt.turn().instruction().planOnly(),
                config.overlayTrees(),
                repository.including(turnSecrets.setup().included()),
                agentSpec(session, turnSecrets),
                sandbox(turnSecrets),
                budget,
                findings.spent());
    }

    private List<Path> listedPaths() {
        return paths(Stream.of(
                        profile.mounts(),
                        profile.homeSettings().readOnly(),
                        profile.homeSettings().copy())
                .flatMap(List::stream));
    }

    private AgentSpec agentSpec(@Nullable String session, TurnSecretsAndSetup turnSecrets) throws IOException {
        Optional<ResolvedAccount> account = turnSecrets.account();
        CollectedAgentSetup setup = turnSecrets.setup();
        String model = Optional.ofNullable(attempt.choice().model())
                .or(() -> account.map(found -> found.listed().model()))
                .orElse(null);
        Map<String, String> values = Map.of(
                "model",
                requireNonNullElse(model, ""),
                "account",
                account.map(ResolvedAccount::name).orElse(""),
                "path",
                account.map(ResolvedAccount::path).orElse(""));
        Map<String, String> env = new TreeMap<>(setup.env());
        env.keySet().removeAll(profile.env().keySet());
        env.putAll(AgentInvocation.fill(setup.accountEnv(), values));
        env.putAll(AgentInvocation.fill(agent.env(), values));
        env.putAll(assignment.variables());
        TurnPrompt.failedCheck(attempt)
                .filter(check -> agent.script())
                .ifPresent(check -> env.put("COPPICE_CHECK_OUTPUT", check.output()));
        return new AgentSpec(
                requireNonNullElse(attempt.choice().label(), attempt.choice().agent()),
                agent.commandLine(folders.home(), model, attempt.choice().effort(), session, setup.arguments()),
                requireNonNullElse(agent.format(), StreamFormat.TEXT),
                env,
                AgentInvocation.fill(agent.files(), values),
                Stream.concat(
                                agent.state().stream(),
                                setup.folders().stream()
                                        .map(folder -> folders.home()
                                                .relativize(folder)
                                                .toString()))
                        .distinct()
                        .toList(),
                account.map(one -> new GatewaySpec(one.upstream(), assignment.prices(), one.name(), one.routes()))
                        .orElse(null),
                agent.limitPattern(),
                new AgentSetup(
                        List.copyOf(setup.folders()),
                        List.copyOf(setup.programs()),
                        setup.settingsByName(),
                        setup.preflightScript(),
                        setup.warnings(attempt.choice().agent()),
                        agent.rules().optionalHosts()),
                attached ? folders.terminal(assignment.id()) : null);
    }

    private SandboxSpec sandbox(TurnSecretsAndSetup turnSecrets) {
        HomeSettings home = profile.homeSettings().plus(agent.home());
        CollectedAgentSetup setup = turnSecrets.setup();
        HomeSpec homeSpec = new HomeSpec(
                folders.home(),
                both(paths(home.copy().stream()), setup.copy()),
                both(paths(Stream.concat(home.readOnly().stream(), profile.mounts().stream())), setup.readOnly()),
                paths(home.copyOnWrite().stream()),
                both(hidden(), setup.hidden()),
                agent.omitKeys());
        return new SandboxSpec(
                assignment.repository().root(),
                homeSpec,
                userVariables(),
                profile.env(),
                turnSecrets.names(),
                network(),
                profile.allLimits(),
                profile.rootfs() == null ? null : HomeSettings.resolve(folders.home(), profile.rootfs()));
    }

    /** On a worker, the paths of the shell that queued the task would mean nothing. */
    private Map<String, String> ownVariables() {
        Map<String, String> variables = new TreeMap<>(user.variables());
        variables.keySet().retainAll(ToolchainExposer.VARIABLES);
        return variables;
    }

    /** Mode none keeps only what this very task asked for. */
    private NetworkSpec network() {
        NetworkMode mode = options.network();
        List<String> allow = new ArrayList<>(options.allow());
        if (mode != NetworkMode.NONE) {
            allow.addAll(profile.allow());
            allow.addAll(agent.hosts());
        }
        return new NetworkSpec(mode, allow);
    }

    /** Coppice's own files, every agent's login, and every file that a secret is read from. */
    private List<Path> hidden() {
        Stream<String> logins = config.agents().values().stream().flatMap(AgentDefinition::loginFiles);
        Stream<String> keyFiles = user.sources(config).flatMap(source -> Stream.ofNullable(source.file()));
        List<Path> hidden = new ArrayList<>(paths(Stream.concat(logins, keyFiles)));
        hidden.addAll(List.of(folders.configFile(), folders.run(), folders.store(), folders.attempts()));
        hidden.addAll(alsoHidden);
        return hidden;
    }

    private List<Path> paths(Stream<String> paths) {
        return paths.map(path -> HomeSettings.resolve(folders.home(), path))
                .distinct()
                .toList();
    }

    /** The set-up is found under the home's real path, and a spec names the home as the user does. */
    private List<Path> both(List<Path> listed, Set<Path> carried) {
        Path real = OptionalHostFiles.realPath(folders.home()).orElse(folders.home());
        return Stream.concat(
                        listed.stream(),
                        carried.stream()
                                .map(path ->
                                        path.startsWith(real) ? folders.home().resolve(real.relativize(path)) : path))
                .distinct()
                .toList();
    }
}
