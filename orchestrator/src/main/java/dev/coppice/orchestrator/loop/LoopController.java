package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.MissingSecretException;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.scheduler.MissingKeyWaits;
import dev.coppice.orchestrator.scheduler.WorkRunner;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.LoopHistoryText;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a loop one step further: measures the round that has ended, then begins another or ends the loop. Each
 * measurement is stored at once, so after a crash it goes on where it was.
 */
public final class LoopController implements WorkRunner {
    private static final Logger LOG = LoggerFactory.getLogger(LoopController.class);

    private final TaskStore store;
    private final CommandRunner commands;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskSecretStore secretStore;
    private final TaskRefs refs;
    private final Function<AttemptId, Path> logs;

    public LoopController(
            TaskStore store,
            CommandRunner commands,
            ConfigLoader settings,
            UserEnvironment user,
            TaskSecretStore secretStore,
            TaskRefs refs,
            Function<AttemptId, Path> logs) {
        this.store = store;
        this.commands = commands;
        this.settings = settings;
        this.user = user;
        this.secretStore = secretStore;
        this.refs = refs;
        this.logs = logs;
    }

    @Override
    public Runnable run(AttemptId id, Supplier<Optional<String>> stopReason) throws InterruptedException {
        Consumer<TaskTransaction> outcome = step(id, stopReason);
        return () -> store.apply(outcome);
    }

    private Consumer<TaskTransaction> step(AttemptId id, Supplier<Optional<String>> stopReason)
            throws InterruptedException {
        secretStore.adopt(id.task());
        try {
            Task task = task(id.task());
            Loop loop = requireNonNull(task.loop());
            ExperimentEvaluator metrics = new ExperimentEvaluator(
                    commands,
                    task,
                    requireNonNull(task.options().goal()),
                    new Progress(
                            store,
                            id.task(),
                            () -> Optional.ofNullable(loop.stopReason()).or(stopReason)));
            HostGit git = HostGit.in(task.source().repo(), user.variables());
            return loop.finished() ? measureReply(task, metrics, git) : nextRound(task, metrics, git);
        } catch (ExperimentEvaluator.Cancelled e) {
            return ending(id.task(), e.verdict(), null);
        } catch (MissingSecretException e) {
            return transaction -> awaitKey(transaction, id, e.missing());
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot go on with the loop {}", id, e);
            return ending(
                    id.task(),
                    Verdict.of(Ending.FAILED, TerminalText.line(requireNonNullElse(e.getMessage(), e.toString()), 600)),
                    null);
        }
    }

    private Consumer<TaskTransaction> nextRound(Task task, ExperimentEvaluator metrics, HostGit git)
            throws IOException, InterruptedException, ExperimentEvaluator.Cancelled, MissingSecretException {
        long id = task.id();
        if (requireNonNull(task.loop()).baseline() == null) {
            ExperimentEvaluator.Reading reading = metrics.measure(task.source().base());
            if (reading instanceof ExperimentEvaluator.Reading.Failure failure) {
                log(id, requireNonNullElse(failure.output(), ""));
                return ending(id, Verdict.of(Ending.FAILED, "on the base, " + failure.reason()), failure.output());
            }
            double baseline = ((ExperimentEvaluator.Reading.Value) reading).value();
            update(id, loop -> loop.withBaseline(baseline));
            log(id, "base: " + ImproveJson.number(baseline));
        }
        RoundDecision round = RoundDecision.of(task);
        for (Attempt attempt : round.attempts()) {
            Experiment experiment = round.experiment(attempt);
            if (experiment.outcome() == null && experiment.value() == null) {
                ExperimentEvaluator.Examined examined = metrics.examine(attempt, experiment, git);
                store.apply(transaction -> {
                    transaction.save(examined.attempt());
                    update(
                            transaction,
                            id,
                            loop -> loop.with(Map.of(attempt.id().number(), examined.experiment())));
                });
            }
        }
        return decide(id)
                .ending(store.now().toInstant())
                .map(verdict -> ending(id, verdict, null))
                .orElse(transaction -> LoopTransitions.beginRound(transaction, id));
    }

    /** Adds the round's winner to the loop's branch, and takes the experiments off the list of branches. */
    private RoundDecision decide(long id) throws IOException {
        RoundDecision round = RoundDecision.of(task(id));
        LoopRefs branch = new LoopRefs(
                round.task(),
                SourceRepository.open(round.task().source().repo(), user.variables()),
                refs,
                settings.current().author());
        Attempt winner = round.winner().orElse(null);
        SavedWork kept = winner == null
                ? null
                : branch.keep(winner, round.experiment(winner), round.loop().best());
        update(
                id,
                loop -> (winner == null || kept == null
                                ? loop
                                : loop.keeping(kept, winner.findings().check()))
                        .with(round.verdicts()));
        RoundDecision decided = RoundDecision.of(task(id));
        for (Attempt attempt : decided.attempts()) {
            branch.retire(attempt);
            log(id, LoopHistoryText.line(decided.task(), attempt));
        }
        return decided;
    }

    /** The best value was that of another commit, so it is measured again. */
    private Consumer<TaskTransaction> measureReply(Task task, ExperimentEvaluator metrics, HostGit git)
            throws IOException, InterruptedException, ExperimentEvaluator.Cancelled, MissingSecretException {
        String commit = task.loopCommit();
        Optional<String> tampered = metrics.protectedChanges(git, task.source().base(), commit);
        ExperimentEvaluator.Reading reading = tampered.isPresent()
                ? new ExperimentEvaluator.Reading.Failure(tampered.get(), null)
                : metrics.measure(commit);
        return transaction -> {
            Attempt result = transaction.task(task.id()).attempts().get(0);
            if (reading instanceof ExperimentEvaluator.Reading.Value measured) {
                update(transaction, task.id(), loop -> loop.with(new Loop.Measurement(commit, measured.value())));
                double best = requireNonNull(task.loop()).best();
                if (requireNonNull(task.options().goal()).maximize()
                        ? measured.value() < best
                        : measured.value() > best) {
                    transaction.save(AttemptTransitions.warned(
                            result,
                            "turn " + task.attempts().get(0).turn().number() + " made the metric worse: "
                                    + ImproveJson.number(measured.value()) + ", where the rounds had reached "
                                    + ImproveJson.number(best)));
                }
            } else if (reading instanceof ExperimentEvaluator.Reading.Failure failure) {
                transaction.save(AttemptTransitions.warned(
                        result,
                        "the result of turn " + task.attempts().get(0).turn().number() + " has no value: "
                                + failure.reason()));
            }
            Task now = transaction.task(task.id());
            if (!now.loopCommit().equals(commit) && LoopTransitions.isUnmeasured(now)) {
                update(transaction, task.id(), loop -> loop.in(new AttemptState.Queued()));
            } else {
                LoopTransitions.end(transaction, task.id(), Verdict.of(Ending.DONE, null), null);
            }
        };
    }

    private static void awaitKey(TaskTransaction transaction, AttemptId id, TurnSecretsAndSetup.Missing missing) {
        Task task = transaction.task(id.task());
        Loop loop = requireNonNull(task.loop());
        if (loop.stopReason() != null) {
            LoopTransitions.end(transaction, id.task(), Verdict.of(Ending.CANCELLED, loop.stopReason()), null);
        } else {
            LoopTransitions.save(
                    transaction,
                    id.task(),
                    loop.in(new AttemptState.Waiting(MissingKeyWaits.cause(missing, transaction.now()))));
            MissingKeyWaits.announce(transaction, task.attempt(id), missing);
        }
    }

    private static Consumer<TaskTransaction> ending(long id, Verdict verdict, @Nullable String output) {
        return transaction -> LoopTransitions.end(transaction, id, verdict, output);
    }

    private Task task(long id) {
        return store.read(tables -> tables.tasks().get(id));
    }

    private void update(long id, UnaryOperator<Loop> change) {
        store.apply(transaction -> update(transaction, id, change));
    }

    private static void update(TaskTransaction transaction, long id, UnaryOperator<Loop> change) {
        LoopTransitions.save(
                transaction,
                id,
                change.apply(transaction.tables().loops().find(id).orElseThrow()));
    }

    /** The log of {@code N.1} is the loop's progress report. */
    private void log(long id, String text) throws IOException {
        Path log = logs.apply(new AttemptId(id, 1));
        FileTrees.createPrivate(requireNonNull(log.getParent()));
        Files.writeString(log, text + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Shows the phase of the command that runs as the loop's own. */
    private record Progress(TaskStore store, long id, Supplier<Optional<String>> stopReason) implements TurnObserver {
        @Override
        public void phaseStarted(Phase phase, @Nullable Instant deadline) {
            try {
                store.progress(
                        id,
                        tables -> tables.loops()
                                .save(
                                        id,
                                        tables.loops()
                                                .find(id)
                                                .orElseThrow()
                                                .in(new AttemptState.Running(phase, deadline))));
            } catch (RuntimeException e) {
                LOG.error("cannot store the phase of the loop {}", id, e);
            }
        }

        @Override
        public void spent(ModelUsage spent) {}

        @Override
        public Optional<Verdict> stopRequest() {
            return stopReason.get().map(reason -> Verdict.of(Ending.CANCELLED, reason));
        }
    }
}
