package dev.coppice.orchestrator.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.AgentDefinition;
import dev.coppice.orchestrator.config.Config;
import dev.coppice.orchestrator.config.HomeSettings;
import dev.coppice.orchestrator.config.Profile;
import dev.coppice.orchestrator.config.RepositorySettings;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.config.TaskValues;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.keys.Purse;
import dev.coppice.orchestrator.task.Contender;
import dev.coppice.orchestrator.task.Goal;
import dev.coppice.orchestrator.task.Names;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Options;
import dev.coppice.orchestrator.task.Source;
import dev.coppice.worker.files.HostFiles;
import dev.coppice.worker.mounts.Exposure;
import dev.coppice.worker.mounts.Toolchains;
import dev.coppice.worker.workspace.Holds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns requests into tasks that are ready to queue, or refuses them. One serves one submission. Blocks. */
final class RequestChecker {
    private final Settings settings;
    private final Config config;
    private final Purse purse;
    private final Holds holds;
    // A list of many tasks asks git each question once.
    private final Map<String, Checkout> checkouts = new HashMap<>();
    private final Map<String, Profile> profiles = new HashMap<>();

    /** A base of uncommitted work lasts as long as {@code holds}, unless it is pinned. */
    RequestChecker(Settings settings, Purse purse, Holds holds) {
        this.holds = holds;
        this.settings = settings;
        this.config = settings.fresh();
        this.purse = purse;
    }

    TaskRequest withTemplate(TaskRequest request) {
        return settings.templates().apply(request, config);
    }

    /** {@code awaited} is the source of the task whose result this one starts from, if any. */
    NewTask check(TaskRequest request, @Nullable Source awaited) throws IOException {
        String prompt = Inputs.prompt(request.prompt(), "the prompt");
        Inputs.check(() -> TaskValues.check(request));
        if (awaited != null && request.base() != null) {
            throw Refusal.badInput("a task cannot start both from a base and after another; leave one out");
        }
        boolean dirty = Boolean.TRUE.equals(request.dirty());
        if (dirty && (awaited != null || request.base() != null)) {
            throw Refusal.badInput("--dirty starts from your checkout as it is; leave out --base and --after");
        }
        Checkout checkout = checkout(
                awaited == null
                        ? requireNonNullElse(request.repo(), "")
                        : awaited.repo().toString());
        Source source = awaited != null
                ? awaited
                : dirty ? checkout.uncommitted(config.author(), holds) : checkout.source(request.base());
        String profileName = requireNonNullElse(request.profile(), config.profile());
        Profile profile = profiles.computeIfAbsent(profileName, settings.profiles(config)::resolve);
        Lineup lineup = request.on() == null ? lineup() : onWorkers(request.on());
        if (request.on() == null) {
            profile.checkRootfs(settings.folders().home());
        }
        List<Contender> contenders = lineup.of(request);
        Goal goal = request.improve() == null ? null : Goals.of(request.improve(), contenders, checkout.root());
        Options options = options(request, checkout, profileName, profile, goal);
        if (options.maxCostUsd() != null) {
            contenders.forEach(lineup::requirePrice);
        }

        if (options.pullRequest()) {
            checkout.requireRemote(source);
        }
        Set<String> warnings = new LinkedHashSet<>(awaited == null ? checkout.warnings(source) : List.of());

        warnings.addAll(goal == null ? List.of() : Goals.warnings(goal, checkout, source));
        contenders.stream()
                .distinct()
                .forEach(contender -> lineup.dailyCapWarning(contender).ifPresent(warnings::add));
        if (request.on() == null) {
            warnings.addAll(localWarnings(contenders, profile));
        } else if (!checkout.included(profile).isEmpty()) {
            warnings.add("the ignored files that the profile includes are not sent to workers");
        }
        String title = Names.title(request.title() == null || request.title().isBlank() ? prompt : request.title());
        return new NewTask(
                title,
                prompt,
                source,
                options,
                requireNonNullElse(request.priority(), 0),
                goal == null ? contenders : List.of(contenders.get(0).labelled("improve")),
                List.copyOf(warnings));
    }

    /** Takes a walk over the user's whole checkout, so it is asked once the task is on its way. */
    boolean leavesOutChanges(Source source) {
        Checkout checkout = checkouts.get(source.repo().toString());
        return source.settled() && checkout != null && checkout.leavesOutChanges(source);
    }

    /** For a request whose prompt no agent will get, and that therefore needs no coding agent. */
    NewTask checkSandboxOnly(TaskRequest request) throws IOException {
        return check(request.over(TaskRequest.of(Map.of("agents", List.of(lineup().defaultOrScriptAgent())))), null);
    }

    /** A task that follows another runs in that one's repository, and so may not name a different one. */
    void requireRepository(String named, Path followed) throws IOException {
        if (!checkout(named).root().equals(followed)) {
            throw Refusal.badInput("a task runs in the repository of the task that it follows, " + followed
                    + "; leave out `repo` or `after`");
        }
    }

    private List<String> localWarnings(List<Contender> contenders, Profile profile) {
        List<String> warnings = new ArrayList<>(mountWarnings(profile));
        contenders.stream().distinct().forEach(contender -> {
            AgentDefinition agent = config.definition(contender.agent());
            Grant grant = purse.grant(contender.agent(), agent, agent.accountsFor(contender.model()), profile);
            grant.missing().ifPresent(missing -> warnings.add(missing.reason()));
            warnings.addAll(grant.warnings());
        });
        return warnings;
    }

    private Lineup onWorkers(String label) {
        Inputs.check(() -> Names.plain(label, "a label"));
        if (config.fleet() == null) {
            throw Refusal.badInput(
                    "--on needs workers, and config.yaml has no `fleet`; docs/fleet.md says how to set one up");
        }
        return lineup().elsewhere();
    }

    private Lineup lineup() {
        return new Lineup(config, settings.folders().home(), purse.environment().getOrDefault("PATH", ""));
    }

    /** The worker would pass over these without a word. */
    private List<String> mountWarnings(Profile profile) {
        Path home = settings.folders().home();
        Exposure exposure = new Exposure(home, List.of());
        return Stream.of(
                        profile.mounts(),
                        profile.homeSettings().readOnly(),
                        profile.homeSettings().copyOnWrite())
                .flatMap(List::stream)
                .filter(path -> HostFiles.realPath(HomeSettings.resolve(home, path))
                        .filter(real -> !exposure.mayShow(real))
                        .isPresent())
                .map(
                        path -> "'" + path
                                + "' is not mounted, as it would show too much or cover the sandbox's own folders; list the parts of it that you need")
                .toList();
    }

    private Checkout checkout(String path) throws IOException {
        Checkout checkout = checkouts.get(path);
        if (checkout == null) {
            checkout = Checkout.open(path, purse.environment());
            checkouts.put(path, checkout);
            checkouts.put(checkout.root().toString(), checkout);
        }
        return checkout;
    }

    private Options options(
            TaskRequest request, Checkout checkout, String profileName, Profile profile, @Nullable Goal goal)
            throws IOException {
        if (goal != null && Boolean.TRUE.equals(request.plan())) {
            throw Refusal.badInput("a loop measures changes, and a plan makes none; leave out --plan");
        }
        RepositorySettings repository = RepositorySettings.of(checkout.root());
        List<String> allow = requireNonNullElse(request.allow(), List.of());
        String check = Inputs.command("the check", request.check(), repository.check(), config.check());
        int repair = requireNonNullElse(request.repair(), 0);
        if (repair > 0 && check == null && request.template() == null) {
            throw Refusal.badInput("--repair has no check to repair; add one with --check");
        }
        Map<String, String> userVariables = new TreeMap<>(purse.environment());
        userVariables.keySet().retainAll(Toolchains.VARIABLES);
        return new Options(
                requireNonNullElse(
                        Inputs.duration(request.budget(), "budget"),
                        requireNonNullElse(repository.budget(), config.budget())),
                request.stall() == null ? config.stall() : Inputs.duration(request.stall(), "stall"),
                request.maxCost(),
                Inputs.command("setup", request.setup(), repository.setup(), config.setup()),
                check,
                repair,
                Boolean.TRUE.equals(request.plan()),
                Boolean.TRUE.equals(request.pr()),
                profileName,
                request.network() == null ? requireNonNull(profile.network()) : TaskValues.network(request.network()),
                allow,
                request.on() == null ? checkout.included(profile) : List.of(),
                profile.refs(),
                request.on() == null ? userVariables : Map.of(),
                goal,
                request.on());
    }
}
