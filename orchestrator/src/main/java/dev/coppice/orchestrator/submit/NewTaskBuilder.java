package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.TurnSecretsRequest;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskOptionLayers;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.TitleAndBranchNamer;
import dev.coppice.orchestrator.task.WorkerNameValidator;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.NetworkMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the requests of one submission into tasks that are ready to queue, or refuses them. Blocks. */
final class NewTaskBuilder {
    private final ConfigLoader settings;
    private final Config config;
    private final TaskSecrets secrets;
    private final TemporaryRefs temporaryRefs;
    // A list of many tasks asks git each question once.
    private final Map<String, UserGitRepository> repositories = new HashMap<>();
    private final TaskBaseWarnings baseWarnings = new TaskBaseWarnings();
    private final Map<String, Profile> profiles = new HashMap<>();
    private final Map<List<?>, TurnSecretsAndSetup> granted = new HashMap<>();
    private final List<ChosenAgentAndModel> kept;

    /** A base of uncommitted work lasts as long as {@code temporaryRefs}, unless it is pinned. {@code kept} are a schedule's agents, with their accounts. */
    NewTaskBuilder(
            ConfigLoader settings, TaskSecrets secrets, TemporaryRefs temporaryRefs, List<ChosenAgentAndModel> kept) {
        this.kept = kept;
        this.temporaryRefs = temporaryRefs;
        this.settings = settings;
        this.config = settings.fresh();
        this.secrets = secrets;
    }

    TaskRequest withTemplate(TaskRequest request) {
        TaskRequest applied = new TaskTemplates(settings).apply(request, config);
        if (request.issue() == null && applied.issue() != null) {
            throw Refusal.badInput(
                    UserMessage.of("a template cannot name an issue; give it with ", MessageTerms.ISSUE));
        }
        return applied;
    }

    /** {@code awaited} is the source of the task whose result this one starts from, if any. */
    NewTask check(TaskRequest request, @Nullable TaskBase awaited) throws IOException {
        return check(request, awaited, true);
    }

    private NewTask check(TaskRequest request, @Nullable TaskBase awaited, boolean runsAgent) throws IOException {
        String prompt = RequestTextRules.prompt(request.prompt(), "the prompt");
        OptionValidator.check(request);

        UserGitRepository repository = repository(
                awaited == null
                        ? requireNonNullElse(request.repo(), "")
                        : awaited.repo().toString());
        TaskBase source = source(request, awaited, repository);
        String profileName = requireNonNullElse(request.profile(), config.profile());
        Profile profile = profiles.computeIfAbsent(profileName, settings.profiles(config)::resolve);
        AgentResolver agents = request.on() == null ? agents(false) : remoteAgents(request.on());
        if (request.on() == null) {
            profile.checkRootfs(settings.folders().home());
        }
        Set<String> warnings = new LinkedHashSet<>(awaited == null ? baseWarnings.of(repository, source) : List.of());
        IncludedFiles included =
                repository.included(profile, source, settings.folders().home());
        TaskOptions plain = options(request, repository, profile, included.files());
        String folder = plain.project().folder();
        if (awaited == null && !repository.hasFolder(source, folder)) {
            warnings.add(
                    "the base has no folder " + folder
                            + ", so the task starts in an empty one; queue it from another, or start from your uncommitted work (--dirty)");
        }
        List<ChosenAgentAndModel> choices = agents.of(request);
        List<ChosenAgentAndModel> reviewers = agents.reviewer(request).stream().toList();
        if (request.on() == null) {
            CheckoutAgentSetupFinder checkout =
                    new CheckoutAgentSetupFinder(repository.root(), folder, source.base(), secrets.environment());
            choices = settled(choices, checkout, profile, plain, runsAgent, warnings);
            reviewers = settled(reviewers, checkout, profile, plain, runsAgent, warnings);
        }
        LoopGoal goal =
                request.improve() == null ? null : LoopGoalBuilder.of(request.improve(), choices, repository.root());
        TaskOptions options = goal == null ? plain : plain.with("goal", goal);
        if (!reviewers.isEmpty()) {
            options = options.with("reviewer", reviewers.get(0));
        }
        if (options.request().maxCost() != null) {
            choices.forEach(agents::requireMeter);
            reviewers.forEach(agents::requireMeter);
        }

        checkHandOver(options, repository, source);

        warnings.addAll(goal == null ? List.of() : LoopGoalBuilder.warnings(goal, repository, source));
        Stream.concat(choices.stream(), reviewers.stream())
                .distinct()
                .forEach(choice -> agents.dailyCapWarning(choice).ifPresent(warnings::add));
        if (request.on() == null) {
            warnings.addAll(IgnoredSettingWarnings.of(
                    profile, options, settings.folders().home()));
            warnings.addAll(included.warnings());
        } else if (!included.files().isEmpty()) {
            warnings.add("the ignored files that the profile includes are not sent to workers");
        }
        String title = TitleAndBranchNamer.title(
                request.title() == null || request.title().isBlank() ? prompt : request.title());
        return new NewTask(
                title,
                prompt,
                source,
                options,
                requireNonNullElse(request.priority(), 0),
                goal == null ? choices : List.of(choices.get(0).labelled("improve")),
                List.copyOf(warnings));
    }

    private static void checkHandOver(TaskOptions options, UserGitRepository repository, TaskBase source)
            throws IOException {
        if (options.land() && (options.request().check() == null || options.pullRequest())) {
            throw Refusal.badInput(
                    options.pullRequest()
                            ? UserMessage.of(
                                    MessageTerms.LAND, " and ", MessageTerms.PR, " exclude each other; give one")
                            : UserMessage.of(
                                    MessageTerms.LAND,
                                    " needs a check, since nobody reads the result; add ",
                                    MessageTerms.CHECK));
        }
        if (options.pullRequest()) {
            repository.requireRemote(source);
        }
    }

    private TaskBase source(TaskRequest request, @Nullable TaskBase awaited, UserGitRepository repository)
            throws IOException {
        if (awaited != null && request.base() != null) {
            throw Refusal.badInput("a task cannot start both from a base and after another; leave one out");
        }
        boolean dirty = Boolean.TRUE.equals(request.dirty());
        if (dirty && (awaited != null || request.base() != null)) {
            throw Refusal.badInput(UserMessage.of(
                    MessageTerms.DIRTY,
                    " starts from your checkout as it is; leave out ",
                    MessageTerms.BASE,
                    " and ",
                    MessageTerms.AFTER));
        }
        return awaited != null
                ? awaited
                : dirty ? repository.uncommitted(config.author(), temporaryRefs) : repository.source(request.base());
    }

    /** Scans the user's whole checkout, so it is called after the task is queued. */
    boolean leavesOutChanges(TaskBase source) {
        UserGitRepository repository = repositories.get(source.repo().toString());
        return source.settled() && repository != null && baseWarnings.leavesOutChanges(repository, source);
    }

    /** For a request whose prompt no agent will get, and that therefore needs no coding agent. */
    NewTask checkSandboxOnly(TaskRequest request) throws IOException {
        return check(
                request.over(
                        TaskRequest.of(Map.of("agents", List.of(agents(false).defaultOrScriptAgent())))),
                null,
                false);
    }

    /** A task that follows another runs in that one's repository, and so may not name a different one. */
    void requireRepository(String named, Path followed) throws IOException {
        if (!repository(named).root().equals(followed)) {
            throw Refusal.badInput("a task runs in the repository of the task that it follows, " + followed
                    + "; leave out `repo` or `after`");
        }
    }

    /** Gives each choice its account, and adds to {@code warnings} what it lacks or leaves out. */
    private List<ChosenAgentAndModel> settled(
            List<ChosenAgentAndModel> choices,
            CheckoutAgentSetupFinder checkout,
            Profile profile,
            TaskOptions options,
            boolean runsAgent,
            Set<String> warnings) {
        return choices.stream()
                .map(choice -> {
                    TurnSecretsAndSetup given = granted.computeIfAbsent(
                            List.of(choice, checkout.folder(), options.profile(), options.network(), options.allow()),
                            key -> secrets.grant(new TurnSecretsRequest(
                                    kept.stream()
                                            .filter(earlier ->
                                                    earlier.pinned(null, null).equals(choice))
                                            .findFirst()
                                            .orElse(choice),
                                    checkout,
                                    profile,
                                    options.network(),
                                    options.allow(),
                                    ProgramFinder.searchPath(options.userVariables()))));
                    if (runsAgent && given.refusal().isPresent()) {
                        throw given.refusal().get();
                    }
                    given.missing().ifPresent(missing -> warnings.add(missing.reason()));
                    warnings.addAll(given.warnings());
                    warnings.addAll(given.setup().warnings(choice.agent()));
                    return given.choice();
                })
                .toList();
    }

    private AgentResolver remoteAgents(String label) {
        RequestTextRules.check(() -> WorkerNameValidator.check(label, "a label"));
        if (config.fleet() == null) {
            throw Refusal.badInput(UserMessage.of(
                    MessageTerms.ON,
                    " needs workers, and config.yaml has no `fleet`; docs/fleet.md says how to set one up"));
        }
        return agents(true);
    }

    private AgentResolver agents(boolean remote) {
        return new AgentResolver(
                config, settings.folders().home(), secrets.environment().getOrDefault("PATH", ""), remote);
    }

    private UserGitRepository repository(String path) throws IOException {
        UserGitRepository repository = repositories.get(path);
        if (repository == null) {
            // Folders of one repository share it, and so its one snapshot of uncommitted work.
            UserGitRepository opened = UserGitRepository.open(path, secrets.environment());
            repository = repositories.computeIfAbsent(opened.root().toString(), root -> opened);
            repositories.put(path, repository);
        }
        return repository;
    }

    /** The request overrides the key of the same name in .coppice.yaml, which overrides the one in config.yaml. */
    private TaskOptions options(
            TaskRequest request, UserGitRepository repository, Profile profile, List<String> included) {
        if (request.improve() != null && Boolean.TRUE.equals(request.plan())) {
            throw Refusal.badInput(
                    UserMessage.of("a loop measures changes, and a plan makes none; leave out ", MessageTerms.PLAN));
        }
        ProjectSettingsMerger.Merged merged =
                ProjectSettingsMerger.merge(repository.root(), repository.folderAt(request.repo()), request);
        Map<String, String> userVariables = new TreeMap<>(request.on() == null ? secrets.environment() : Map.of());
        userVariables.keySet().retainAll(ToolchainExposer.VARIABLES);
        TaskRequest ofProfile = TaskRequest.of(Map.of(
                "network",
                requireNonNullElse(profile.network(), NetworkMode.ALLOWLIST).label()));
        TaskOptions options = new TaskOptions(
                TaskOptionLayers.finish(
                        merged.options().over(TaskOptionLayers.of(config)).over(ofProfile)),
                merged.project(),
                request.on() == null ? included : List.of(),
                profile.refs(),
                userVariables,
                null,
                null,
                request.issue() == null ? null : IssueReference.parse(request.issue()));
        if (options.repair() > 0
                && options.request().check() == null
                && request.review() == null
                && request.template() == null) {
            throw Refusal.badInput(
                    UserMessage.of(MessageTerms.REPAIR, " has no check to repair; add one with ", MessageTerms.CHECK));
        }
        if (options.network() == NetworkMode.HOST
                && !options.project().services().isEmpty()) {
            throw Refusal.badInput(UserMessage.of(
                    "the services in .coppice.yaml need a network of their own, or tests could reach your own database; leave out ",
                    MessageTerms.NETWORK,
                    " host, and admit local ports with ",
                    MessageTerms.ALLOW,
                    " localhost:PORT"));
        }
        return options;
    }
}
