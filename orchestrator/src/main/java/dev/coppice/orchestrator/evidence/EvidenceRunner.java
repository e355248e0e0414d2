package dev.coppice.orchestrator.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.orchestrator.scheduler.DailySpending;
import dev.coppice.orchestrator.scheduler.WorkRunner;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Evidence;
import dev.coppice.orchestrator.task.EvidenceStatus;
import dev.coppice.orchestrator.task.EvidenceStatus.Stage;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one step of a task's evidence, and ranks the task's attempts on what is then known. */
public final class EvidenceRunner implements WorkRunner {
    private static final Logger LOG = LoggerFactory.getLogger(EvidenceRunner.class);

    private final TaskStore store;
    private final TaskQueries tasks;
    private final CommandRunner commands;
    private final AttemptComparisonService comparisons;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final DailySpending spending;
    private final MixedTreeChecker checks;

    public EvidenceRunner(
            TaskStore store,
            TaskQueries tasks,
            CommandRunner commands,
            AttemptComparisonService comparisons,
            ConfigLoader settings,
            UserEnvironment user,
            DailySpending spending) {
        this.store = store;
        this.tasks = tasks;
        this.commands = commands;
        this.comparisons = comparisons;
        this.settings = settings;
        this.user = user;
        this.spending = spending;
        checks = new MixedTreeChecker(store, commands);
    }

    @Override
    public Runnable run(AttemptId id, Supplier<Optional<String>> stopReason) throws InterruptedException {
        Task task = tasks.task(id.toString());
        Evidence found = ranked(task, step(task, new Observer(id, spending, stopReason)));
        double cost = found.reviewCost() - task.evidence().reviewCost();
        return () -> store.apply(transaction -> {
            spending.charge(transaction, id, cost);
            EvidenceTransitions.finish(
                    transaction, task.id(), found, settings.current().evidenceWait());
        });
    }

    /** Returns the evidence in its next stage. If the repository cannot be read, that is the last. */
    private Evidence step(Task task, TurnObserver observer) throws InterruptedException {
        Evidence evidence = task.evidence();
        EvidenceStatus status = evidence.status();
        try (ScratchMerger merger = ScratchMerger.open(task.source().repo(), user.variables())) {
            Evidence found = switch (status.runsForEarlierRound() ? Stage.IDLE : status.stage()) {
                case PLAN -> evidence.with(new CheckRunPlanner(task, merger).plan(comparisons.rank(tasks.view(task))));
                case REVIEW -> new Reviewer(commands).ask(task, merger, observer);
                case RUNS -> evidence.with(checks.next(task, merger, observer));
                case IDLE -> abandon(task);
            };
            return found.with(status.in(EvidenceTransitions.nextStage(task, found), null));
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot gather the evidence of task {}", task.id(), e);
            return evidence.with(status.in(Stage.IDLE, null));
        }
    }

    /** Ends the sandbox of a step that an earlier server was stopping. */
    private Evidence abandon(Task task) throws IOException, InterruptedException {
        for (Attempt attempt : task.attempts()) {
            commands.abandon(attempt.id(), MixedTreeChecker.NAME);
            commands.abandon(attempt.id(), Reviewer.NAME);
        }
        return task.evidence();
    }

    private Evidence ranked(Task task, Evidence evidence) {
        try {
            // With some order, the view has the reviewer's choice.
            ComparisonJson comparison = comparisons.rank(tasks.view(task.with(evidence.ranked(List.of(1), ""))));
            return evidence.ranked(
                    comparison.attempts().stream()
                            .map(entry -> requireNonNull(
                                    TaskQueries.reference(entry.attempt().id()).attempt()))
                            .toList(),
                    comparison.verdict());
        } catch (RuntimeException e) {
            LOG.warn("cannot rank task {}", task.id(), e);
            return evidence;
        }
    }

    private record Observer(AttemptId id, DailySpending spending, Supplier<Optional<String>> stopReason)
            implements TurnObserver {
        @Override
        public void phaseStarted(Phase phase, @Nullable Instant deadline) {}

        @Override
        public void spent(ModelUsage spent) {
            spending.running(id, requireNonNullElse(spent.costUsd(), 0.0));
        }

        @Override
        public Optional<Verdict> stopRequest() {
            return stopReason.get().map(reason -> Verdict.of(Ending.CANCELLED, reason));
        }
    }
}
