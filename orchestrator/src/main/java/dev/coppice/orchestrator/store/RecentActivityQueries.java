package dev.coppice.orchestrator.store;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.Turn;
import dev.coppice.orchestrator.task.TurnTimeSpan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What happened lately. These queries go by the time of ending, so a long history does not slow them. */
public final class RecentActivityQueries {
    private final Handle handle;

    RecentActivityQueries(Handle handle) {
        this.handle = handle;
    }

    /** The turns that run or ended after {@code since}, those of the latest attempt first. */
    public List<TurnTimeSpan> spans(Instant since, int limit) {
        Map<Long, String> titles = new HashMap<>();
        Map<Long, Optional<Loop>> loops = new HashMap<>();
        List<TurnTimeSpan> spans = new ArrayList<>();
        for (Attempt attempt : new AttemptTable(handle).select("""
WHERE rowid IN (
    SELECT rowid FROM attempts WHERE ended_at IS NULL AND started_at IS NOT NULL
    UNION ALL
    SELECT rowid FROM (SELECT rowid FROM attempts
        WHERE ended_at > ? AND started_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?))
ORDER BY ended_at DESC NULLS FIRST LIMIT ?""", since.toEpochMilli(), limit, limit)) {
            String title = titles.computeIfAbsent(
                    attempt.id().task(),
                    id -> handle.select("SELECT title FROM tasks WHERE id = ?", id)
                            .mapTo(String.class)
                            .one());
            String agent = requireNonNullElse(
                    attempt.choice().label(), attempt.choice().agent());
            Optional<Loop> loop = loops.computeIfAbsent(attempt.id().task(), new LoopTable(handle)::find);
            boolean latest = true;
            for (int index = attempt.turns().size() - 1; index >= 0; index--) {
                Turn turn = attempt.turns().get(index);
                if (turn.state() != null
                        && turn.startedAt() != null
                        && (turn.endedAt() == null || turn.endedAt().isAfter(since))) {
                    spans.add(new TurnTimeSpan(
                            attempt.id(),
                            turn.number(),
                            latest,
                            title,
                            agent,
                            standing(turn.state().name(), attempt.id(), loop),
                            turn.startedAt(),
                            turn.endedAt()));
                    latest = false;
                }
            }
        }
        return spans.subList(0, Math.min(limit, spans.size()));
    }

    private static String standing(StateName state, AttemptId id, Optional<Loop> loop) {
        Experiment experiment =
                loop.map(found -> found.experiments().get(id.number())).orElse(null);
        return experiment == null
                ? state.label()
                : ExperimentVerdict.standing(
                        experiment.outcome(), state, loop.orElseThrow().finished());
    }

    /** Tasks that went wrong and left nothing to review, and that the user has not dismissed. The latest first. */
    public List<Long> failures(Instant since, int limit) {
        return handle.select("""
                        SELECT task_id FROM attempts INDEXED BY attempts_failed CROSS JOIN tasks ON tasks.id = task_id
                        WHERE state IN ('failed', 'check_failed', 'timed_out', 'over_budget', 'interrupted')
                            AND ended_at > ? AND standing = 'FINISHED' AND NOT reviewed
                            AND NOT EXISTS (SELECT 1 FROM reviews WHERE reviews.task_id = tasks.id)
                            AND NOT EXISTS (SELECT 1 FROM attempts later WHERE later.task_id = tasks.id
                                AND later.number > attempts.number AND later.agent = attempts.agent
                                AND +later.state = 'no_changes')
                        ORDER BY ended_at DESC""", since.toEpochMilli())
                .mapTo(long.class)
                .withStream(ids -> ids.distinct().limit(limit).toList());
    }

    /** The latest first. */
    public List<Long> questions(Instant since, int limit) {
        return handle.select("""
                        SELECT task_id FROM attempts CROSS JOIN tasks ON tasks.id = task_id JOIN turns USING (task_id, number, turn)
                        WHERE ended_at > ? AND state = 'no_changes' AND standing = 'FINISHED' AND NOT reviewed
                            AND NOT EXISTS (SELECT 1 FROM reviews WHERE reviews.task_id = tasks.id)
                            AND rtrim(record ->> '$.findings.finalMessage', ' *_' || char(10)) LIKE '%?'
                        ORDER BY ended_at DESC LIMIT ?""", since.toEpochMilli(), limit).mapTo(long.class).list();
    }

    /** The tasks whose last attempt ended after {@code since}, the latest first. */
    public List<Long> endings(Instant since, int limit) {
        return handle.select("""
                        SELECT task_id FROM attempts CROSS JOIN tasks ON tasks.id = task_id
                        WHERE ended_at > ? AND standing IN ('REVIEW', 'FINISHED')
                        ORDER BY ended_at DESC""", since.toEpochMilli())
                .mapTo(long.class)
                .withStream(ids -> ids.distinct().limit(limit).toList());
    }
}
