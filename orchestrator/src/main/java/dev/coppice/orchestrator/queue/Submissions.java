package dev.coppice.orchestrator.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.Config;
import dev.coppice.orchestrator.config.Profile;
import dev.coppice.orchestrator.config.RepositorySettings;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.keys.Purse;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Contender;
import dev.coppice.orchestrator.task.Names;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Options;
import dev.coppice.orchestrator.task.Source;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.egress.HostRule;
import dev.coppice.worker.mounts.Toolchains;
import dev.coppice.worker.spec.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Checks requests and queues them. A request that is refused leaves nothing behind. Every call blocks. */
public final class Submissions {
    private final Ledger ledger;
    private final Tasks tasks;
    private final Settings settings;
    private final Keyring keyring;
    private final Supplier<Optional<Problem>> sandboxProblem;

    public Submissions(
            Ledger ledger,
            Tasks tasks,
            Settings settings,
            Keyring keyring,
            Supplier<Optional<Problem>> sandboxProblem) {
        this.ledger = ledger;
        this.tasks = tasks;
        this.settings = settings;
        this.keyring = keyring;
        this.sandboxProblem = sandboxProblem;
    }

    private record Checked(NewTask task, Checkout checkout, Purse purse) {}

    public TaskJson submit(TaskRequest request) {
        Checked checked;
        try {
            checked = check(request, settings.fresh());
        } catch (IOException e) {
            throw Refusal.unavailable(
                    "cannot read the repository (" + e.getMessage() + "); check it with `git status`");
        }
        sandboxProblem.get().ifPresent(problem -> {
            throw Refusal.unavailable(problem.line());
        });
        checked.checkout().pin(checked.task().source().base());
        return tasks.view(ledger.change(transaction -> insert(transaction, checked)));
    }

    private Task insert(Transaction transaction, Checked checked) {
        NewTask task = checked.task();
        long id = transaction.tables().tasks().insert(task, transaction.now());
        keyring.keep(id, checked.purse());
        Task queued = transaction.save(
                id,
                IntStream.range(0, task.contenders().size())
                        .mapToObj(index -> Attempt.queued(
                                new AttemptId(id, index + 1),
                                task.contenders().get(index),
                                task.options().plan()))
                        .toList());
        if (!task.source().settled()) {
            transaction.settle(queued);
        }
        return transaction.task(id);
    }

    private Checked check(TaskRequest request, Config config) throws IOException {
        Purse purse = keyring.purse(request.environment());
        String prompt = Inputs.prompt(request.prompt(), "the prompt");
        Checkout checkout = Checkout.open(requireNonNullElse(request.repo(), ""), keyring.environment());
        Source source = checkout.source(request.base());
        String profileName = requireNonNullElse(request.profile(), config.profile());
        Profile profile = settings.profiles(config).resolve(profileName);
        Options options = options(request, config, checkout, profileName, profile, purse);
        List<Contender> contenders = new Lineup(
                        config, settings.folders().home(), purse.environment().getOrDefault("PATH", ""))
                .of(request);

        List<String> warnings = new ArrayList<>(checkout.warnings(source));
        contenders.stream().map(Contender::agent).distinct().forEach(agent -> {
            Grant grant = purse.grant(agent, config.definition(agent), profile);
            grant.missing().ifPresent(missing -> warnings.add(missing.reason()));
            warnings.addAll(grant.warnings());
        });
        String title = Names.title(request.title() == null || request.title().isBlank() ? prompt : request.title());
        return new Checked(
                new NewTask(
                        title,
                        prompt,
                        source,
                        options,
                        0,
                        contenders,
                        warnings.stream().distinct().toList()),
                checkout,
                purse);
    }

    private static Options options(
            TaskRequest request, Config config, Checkout checkout, String profileName, Profile profile, Purse purse)
            throws IOException {
        RepositorySettings repository = RepositorySettings.of(checkout.root());
        List<String> allow = requireNonNullElse(request.allow(), List.of());
        Inputs.check(() -> allow.forEach(HostRule::parse));
        Map<String, String> userVariables = new TreeMap<>(purse.environment());
        userVariables.keySet().retainAll(Toolchains.VARIABLES);
        return new Options(
                requireNonNullElse(
                        Inputs.duration(request.budget(), "budget"),
                        requireNonNullElse(repository.budget(), config.budget())),
                config.stall(),
                null,
                Inputs.command("setup", request.setup(), repository.setup(), config.setup()),
                Inputs.command("the check", request.check(), repository.check(), config.check()),
                0,
                false,
                profileName,
                request.network() == null ? requireNonNull(profile.network()) : Inputs.network(request.network()),
                allow,
                checkout.included(profile),
                userVariables);
    }
}
