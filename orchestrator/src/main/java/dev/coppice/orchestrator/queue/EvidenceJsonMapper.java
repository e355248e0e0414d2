package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskRankingJson;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.CheckRuns;
import dev.coppice.orchestrator.task.Evidence;
import dev.coppice.orchestrator.task.EvidenceStatus;
import dev.coppice.orchestrator.task.ReviewerOpinion;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.SavedWork;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a task's evidence into the records of the API. */
public final class EvidenceJsonMapper {
    private EvidenceJsonMapper() {}

    static @Nullable TaskRankingJson rank(Task task) {
        Evidence evidence = task.evidence();
        ReviewerOpinion opinion = evidence.opinion();
        ChosenAgentAndModel agent = task.options().reviewer();
        TaskRankingJson.Reviewer reviewer = opinion == null || agent == null
                ? null
                : new TaskRankingJson.Reviewer(
                        agent.agent() + (agent.model() == null ? "" : ":" + agent.model()),
                        opinion.choice() == null ? null : id(task, opinion.choice()),
                        opinion.failed(),
                        opinion.reason(),
                        evidence.reviewSpent().costUsd(),
                        evidence.reviewSpent().estimated());
        return evidence.order().isEmpty()
                ? null
                : new TaskRankingJson(
                        evidence.order().stream()
                                .map(number -> id(task, number))
                                .toList(),
                        evidence.verdict(),
                        reviewer);
    }

    /** Null unless the evidence is of the commit that the attempt now ends on. */
    public static @Nullable EvidenceJson of(Task task, Attempt attempt) {
        Evidence evidence = task.evidence();
        SavedWork work = attempt.findings().work();
        CheckRuns.Subject subject =
                evidence.runs().subject(attempt.id().number()).orElse(null);
        if (subject == null
                || work == null
                || !attempt.is(StateName.DONE)
                || !subject.commit().equals(work.commit())) {
            return null;
        }
        boolean pending = evidence.status().stage() != EvidenceStatus.Stage.IDLE;
        List<EvidenceJson.Run> runs =
                subject.mixes().stream().map(mix -> run(task, mix, pending)).toList();
        ReviewerOpinion opinion = evidence.opinion();
        return new EvidenceJson(
                pending,
                subject.editsTests(),
                runs.stream()
                        .anyMatch(
                                run -> run.kind() == CheckRunKind.OLD_TESTS && run.outcome() == CheckRunOutcome.FAILED),
                task.options().request().check() != null
                        && task.options().request().setup() == null,
                runs,
                opinion == null ? List.of() : opinion.findings().getOrDefault(subject.attempt(), List.of()));
    }

    public static boolean needsReading(Task task, Attempt attempt) {
        EvidenceJson evidence = of(task, attempt);
        return evidence != null && evidence.needsReading();
    }

    private static EvidenceJson.Run run(Task task, CheckRuns.Mix mix, boolean pending) {
        CheckRuns runs = task.evidence().runs();
        CheckRuns.Result result = runs.results().get(mix.tree());
        String sibling = mix.sibling() == null ? null : id(task, mix.sibling());
        if (result == null || (pending && !runs.isSettled(mix.tree()))) {
            return new EvidenceJson.Run(
                    mix.kind(),
                    sibling,
                    pending ? CheckRunOutcome.PENDING : CheckRunOutcome.UNKNOWN,
                    pending ? null : "it was stopped before this run",
                    null);
        }
        return new EvidenceJson.Run(mix.kind(), sibling, result.outcome(), result.note(), result.output());
    }

    private static String id(Task task, int number) {
        return new AttemptId(task.id(), number).toString();
    }
}
