package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.scheduler.TurnRecorder;
import dev.coppice.orchestrator.scheduler.TurnWorkQueue;
import dev.coppice.orchestrator.scheduler.WorkRunner;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.turn.TurnRunner;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees the turns that run on the server's own machine through to their results. */
public final class LocalTurnRunner implements WorkRunner {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTurnRunner.class);

    private static final long NO_ROOM = 1 << 20;

    private final TaskQueries tasks;
    private final TurnWorkQueue queue;
    private final TurnRecorder recorder;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskSecretStore secretStore;
    private final TurnRunner runner;
    private final TaskRefs refs;
    private final MergedWorkExaminer mergedWork;
    private final SandboxHealth health;

    public LocalTurnRunner(
            TaskQueries tasks,
            TurnWorkQueue queue,
            TurnRecorder recorder,
            ConfigLoader settings,
            UserEnvironment user,
            TaskSecretStore secretStore,
            TurnRunner runner,
            TaskRefs refs,
            MergedWorkExaminer mergedWork,
            SandboxHealth health) {
        this.tasks = tasks;
        this.queue = queue;
        this.recorder = recorder;
        this.settings = settings;
        this.user = user;
        this.secretStore = secretStore;
        this.runner = runner;
        this.refs = refs;
        this.mergedWork = mergedWork;
        this.health = health;
    }

    @Override
    public Runnable run(AttemptId id, Supplier<Optional<String>> stopReason) throws InterruptedException {
        secretStore.adopt(id.task());
        try {
            Task task = tasks.task(id.toString());
            Assignment assignment = Assignment.of(task, task.attempt(id), settings.current());
            TurnLauncher.Finished finished = new TurnLauncher(settings, user, runner, List.of())
                    .run(assignment, secretStore.secretsOf(id.task()), new LocalHost(assignment, stopReason));
            TurnResult result = unlessDiskWasFull(
                    assignment, mergedWork.examine(id, finished.spec().repository(), finished.result()));
            if (result.verdict().ending() == Ending.FAILED) {
                health.recheck();
            }
            List<String> aside =
                    runner.storage().aside(finished.spec().id(), finished.spec().turn());
            return () -> {
                refs.setAside(id, aside);
                recorder.finish(id, result);
            };
        } catch (MissingSecretException e) {
            return () -> recorder.awaitKey(id, e.missing(), e.hasSandbox());
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot start attempt {}", id, e);
            String reason = TerminalText.line(requireNonNullElse(e.getMessage(), e.toString()), 600);
            return () -> recorder.finish(id, TurnResult.of(Ending.FAILED, reason));
        }
    }

    /** A turn that a full disk has failed goes on once there is room. A script that has begun does not, as it would start over. */
    private TurnResult unlessDiskWasFull(Assignment assignment, TurnResult result) {
        Verdict verdict = result.verdict();
        if (verdict.ending() != Ending.FAILED && verdict.ending() != Ending.CHECK_FAILED) {
            return result;
        }
        Config config = settings.current();
        Findings found = result.findings();
        String said = verdict.reason() + " " + found.errorLines() + " "
                + (found.check() == null ? "" : found.check().output());
        long free = runner.storage().freeBytes();
        boolean full =
                free < NO_ROOM || (free < config.minFreeDisk().bytes() && said.contains("No space left on device"));
        boolean begun =
                result.phase().compareTo(Phase.AGENT) >= 0 || runner.storage().holdsUnsavedWork(assignment.id());
        boolean script = Optional.ofNullable(
                        config.agents().get(assignment.attempt().choice().agent()))
                .map(AgentDefinition::script)
                .orElse(true);
        return full && !(script && begun) ? result.with(Verdict.ownOutage("outage: the disk was full")) : result;
    }

    private final class LocalHost implements TurnLauncher.Host {
        private final Assignment assignment;
        private final Attempt attempt;
        private final Supplier<Optional<String>> stopReason;

        LocalHost(Assignment assignment, Supplier<Optional<String>> stopReason) {
            this.assignment = assignment;
            this.attempt = assignment.attempt();
            this.stopReason = stopReason;
        }

        @Override
        public RepositorySpec repository() throws IOException {
            return new StartCommitResolver(refs, user).pin(assignment).repository();
        }

        @Override
        public boolean canContinue() {
            return runner.storage().canContinue(assignment.id());
        }

        @Override
        public void accountChosen(ChosenAgentAndModel choice) {
            try {
                recorder.keepChoice(attempt.id(), choice);
            } catch (RuntimeException e) {
                LOG.error("cannot store the account of attempt {}", attempt.id(), e);
            }
        }

        @Override
        public boolean waitsToMask() {
            return stopRequest().isEmpty();
        }

        @Override
        public void phaseStarted(Phase phase, @Nullable Instant deadline) {
            try {
                recorder.entered(attempt.id(), phase, deadline);
            } catch (RuntimeException e) {
                LOG.error("cannot store the phase of attempt {}", attempt.id(), e);
            }
        }

        @Override
        public void spent(ModelUsage spent) {
            recorder.spending(attempt.id(), requireNonNullElse(spent.costUsd(), 0.0));
        }

        @Override
        public void modelAnswered() {
            try {
                recorder.answered(attempt.id());
            } catch (RuntimeException e) {
                LOG.error("cannot store that attempt {} was answered", attempt.id(), e);
            }
        }

        @Override
        public Optional<Verdict> stopRequest() {
            return attempt.stopReason()
                    .or(stopReason)
                    .map(reason -> Verdict.of(Ending.CANCELLED, reason))
                    // A power cut can lose the journal's note that a command ran, so after a reboot none is started.
                    .or(() -> queue.rebootedSince(attempt)
                            ? Optional.of(Verdict.of(Ending.INTERRUPTED, "the machine restarted while it ran"))
                            : Optional.empty());
        }
    }
}
