package dev.coppice.orchestrator.queue;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.api.AccountJson;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import java.time.Instant;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Turns tasks into the records of the API. */
public final class TaskJsonMapper {
    private TaskJsonMapper() {}

    /** {@code held} says why the queue starts nothing, if so. */
    public static TaskJson of(Task task, @Nullable String held, Instant now) {
        return of(task, held, now, id -> 0);
    }

    static TaskJson of(Task task, @Nullable String held, Instant now, ToDoubleFunction<AttemptId> runningCost) {
        TaskOptions options = task.options();
        TaskBase source = task.source();
        String queuedBecause = source.settled() ? held : "it starts from the result of " + source.after();
        return new TaskJson(
                Long.toString(task.id()),
                task.title(),
                task.prompt(),
                source.repo().toString(),
                options.project().folder(),
                source.base(),
                source.branch(),
                options.budget().toSeconds(),
                options.request().setup(),
                options.request().check(),
                options.repair(),
                options.request().maxCost(),
                task.priority(),
                source.after() == null ? null : source.after().toString(),
                options.profile(),
                options.network().label(),
                options.request().on(),
                task.createdAt(),
                task.ended(),
                task.results().stream()
                        .anyMatch(attempt -> attempt.state().name().succeeded()),
                task.warnings(),
                task.attempts().stream()
                        .map(attempt -> of(task, attempt, queuedBecause, now, runningCost.applyAsDouble(attempt.id())))
                        .toList(),
                EvidenceJsonMapper.rank(task),
                LoopJsonMapper.improve(task),
                LoopJsonMapper.best(task));
    }

    private static AttemptJson of(
            Task task, Attempt attempt, @Nullable String queuedBecause, Instant now, double runningCost) {
        AttemptState state = attempt.state();
        Phase phase = state instanceof AttemptState.Running running
                ? running.phase()
                : state instanceof AttemptState.Ended ended ? ended.phase() : null;
        Findings findings = attempt.findings();
        SavedWork work = findings.work();
        AccountPin account = attempt.choice().account();
        EvidenceJson evidence = EvidenceJsonMapper.of(task, attempt);
        List<TurnJson> turns = TurnJsonMapper.of(task, attempt, now);
        return new AttemptJson(
                attempt.id().toString(),
                requireNonNullElse(attempt.choice().label(), attempt.choice().agent()),
                attempt.choice().model(),
                attempt.choice().effort(),
                account == null
                        ? null
                        : new AccountJson(account.name(), account.provider(), account.credential(), account.model()),
                state.name(),
                state.ended(),
                attempt.stopReason().isPresent(),
                reason(attempt, evidence, queuedBecause),
                state instanceof AttemptState.Waiting held ? held.cause().kind() : null,
                phase == null ? null : phase.label(),
                state instanceof AttemptState.Running running ? running.deadline() : null,
                state instanceof AttemptState.Waiting waiting && waiting.cause() instanceof WaitCause.UsageLimit limit
                        ? limit.until()
                        : null,
                attempt.turn().number(),
                task.holder(attempt.id()).map(WorkerJob.Holder::name).orElse(null),
                task.work(attempt).map(SavedWork::branch).orElse(null),
                work == null ? null : work.commit(),
                TurnJsonMapper.tokens(findings.spent().tokens()),
                cost(attempt, findings, runningCost),
                findings.spent().estimated(),
                findings.finalMessage(),
                attempt.commitMessage().orElse(null),
                findings.errorLines(),
                TurnJsonMapper.check(findings.check()),
                evidence,
                work == null ? null : new AttemptJson.Diff(work.files(), work.added(), work.deleted()),
                findings.reachedHosts(),
                findings.blockedHosts(),
                findings.refusedRoutes(),
                findings.homeChanges(),
                findings.includedFiles(),
                work == null ? List.of() : work.leakedSecrets(),
                work == null ? List.of() : work.conflicts(),
                findings.warnings(),
                task.target(attempt),
                task.review(attempt).orElse(null),
                task.landings(attempt),
                attempt.startedAt(),
                attempt.turn().endedAt(),
                TurnJsonMapper.workedSeconds(attempt, now),
                attempt.plan().orElse(null),
                turns,
                LoopJsonMapper.experiment(task, attempt));
    }

    private static @Nullable Double cost(Attempt attempt, Findings findings, double runningCost) {
        Double stored = findings.spent().costUsd();
        if (runningCost > 0 && attempt.is(StateName.RUNNING)) {
            return requireNonNullElse(stored, 0.0) + runningCost;
        }
        return stored;
    }

    private static @Nullable String reason(
            Attempt attempt, @Nullable EvidenceJson evidence, @Nullable String queuedBecause) {
        if (attempt.stopReason().isPresent()) {
            return "it is being stopped, and its work so far is saved";
        }
        if (evidence != null && (evidence.needsTestEdits() || evidence.pending())) {
            return evidence.needsTestEdits()
                    ? "it " + EvidenceJson.NEEDS_TEST_EDITS
                    : "its evidence is still being gathered";
        }
        if (!attempt.is(StateName.QUEUED)) {
            return attempt.state().reason();
        }
        return queuedBecause == null && attempt.turn().instruction().kind() == TurnKind.REPAIR
                ? (attempt.turn().instruction().hasFindings() ? "the reviewer found a fault" : "the check failed")
                        + "; the agent will repair it"
                : queuedBecause;
    }
}
