package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.MissingSecretException;
import dev.coppice.orchestrator.format.Median;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.ChangedPathMatcher;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks and measures commits of a loop. Each command gets a fresh sandbox, so that none can leave files for another. */
record ExperimentEvaluator(CommandRunner commands, Task task, LoopGoal goal, TurnObserver observer) {
    /** Measurements would disturb each other, so they take turns: on this machine, and in each pool of workers. */
    private static final Map<String, Semaphore> LOCKS = new ConcurrentHashMap<>();

    /** The loop was asked to stop. */
    static final class Cancelled extends Exception {
        private final transient Verdict verdict;

        Cancelled(Verdict verdict) {
            this.verdict = verdict;
        }

        Verdict verdict() {
            return verdict;
        }
    }

    /** What the metric came to. */
    sealed interface Reading {
        record Value(double value) implements Reading {}

        record Failure(String reason, @Nullable String output) implements Reading {}
    }

    /** An experiment with its value, or with the verdict that it has none. */
    record Examined(Attempt attempt, Experiment experiment) {}

    /** One that cannot be examined, as when its commit is gone, fails alone. */
    Examined examine(Attempt attempt, Experiment experiment, HostGit git)
            throws InterruptedException, Cancelled, MissingSecretException {
        try {
            return assess(attempt, experiment, git);
        } catch (IOException e) {
            String reason = "it could not be measured: " + TerminalText.line(String.valueOf(e.getMessage()), 300);
            return new Examined(attempt, experiment.judged(ExperimentVerdict.FAILED, reason));
        }
    }

    private Examined assess(Attempt attempt, Experiment experiment, HostGit git)
            throws IOException, InterruptedException, Cancelled, MissingSecretException {
        SavedWork work = attempt.findings().work();
        Optional<String> tampered =
                work == null ? Optional.empty() : protectedChanges(git, experiment.base(), work.commit());
        if (tampered.isPresent()) {
            return new Examined(attempt, experiment.judged(ExperimentVerdict.REJECTED, tampered.get()));
        } else if (!attempt.is(StateName.DONE) || work == null) {
            ExperimentVerdict outcome =
                    attempt.is(StateName.NO_CHANGES) ? ExperimentVerdict.ROLLED_BACK : ExperimentVerdict.FAILED;
            return new Examined(
                    attempt, experiment.judged(outcome, attempt.state().reason()));
        } else if (!work.leakedSecrets().isEmpty()) {
            return new Examined(attempt, experiment.judged(ExperimentVerdict.REJECTED, "its commits hold a secret"));
        }
        Attempt checked = attempt;
        if (task.options().request().check() != null) {
            TurnResult result = run(
                    work.commit(),
                    new CommandRunner.Command("check", task.options().request().check()));
            CheckResult check = result.findings().check();
            checked = check == null
                    ? attempt
                    : AttemptTransitions.checked(
                            attempt, check, result.verdict().reason());
            if (result.verdict().ending() != Ending.DONE) {
                return new Examined(
                        checked,
                        experiment.judged(
                                ExperimentVerdict.FAILED, result.verdict().reason()));
            }
        }
        Reading reading = measure(work.commit());
        return new Examined(
                checked,
                reading instanceof Reading.Value read
                        ? experiment.measured(read.value())
                        : experiment.judged(ExperimentVerdict.FAILED, ((Reading.Failure) reading).reason()));
    }

    /** Names the protected paths that differ between two commits, if any do. */
    Optional<String> protectedChanges(HostGit git, String from, String to) throws IOException {
        List<String> touched = ChangedPathMatcher.matching(git, from, to, goal.protect());
        return touched.isEmpty()
                ? Optional.empty()
                : Optional.of("it changed the protected " + TerminalText.firstFew(touched));
    }

    Reading measure(String commit) throws IOException, InterruptedException, Cancelled, MissingSecretException {
        List<Double> samples = new ArrayList<>();
        while (samples.size() < goal.samples()) {
            TurnResult result = run(commit, new CommandRunner.Command("metric", goal.metric()));
            CheckResult ran = result.findings().check();
            if (ran == null || !ran.passed()) {
                String reason = String.valueOf(result.verdict().reason());
                return new Reading.Failure(
                        reason, ran == null ? result.findings().errorLines() : ran.output());
            }
            Optional<Double> value = MetricParser.in(ran.output());
            if (value.isEmpty()) {
                return new Reading.Failure(
                        "the metric printed no number, or its last was NaN or infinite", ran.output());
            }
            samples.add(value.get());
        }
        return new Reading.Value(Median.of(samples));
    }

    private TurnResult run(String commit, CommandRunner.Command command)
            throws IOException, InterruptedException, Cancelled, MissingSecretException {
        Semaphore lock = LOCKS.computeIfAbsent(
                requireNonNullElse(task.options().request().on(), ""), pool -> new Semaphore(1, true));
        while (!lock.tryAcquire(200, TimeUnit.MILLISECONDS)) {
            stopIfCancelled();
        }
        try {
            TurnResult result = commands.run(task, task.attempts().get(0), commit, command, observer);
            stopIfCancelled();
            return result;
        } finally {
            lock.release();
        }
    }

    private void stopIfCancelled() throws Cancelled {
        Optional<Verdict> stop = observer.stopRequest();
        if (stop.isPresent()) {
            throw new Cancelled(stop.get());
        }
    }
}
