package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.spec.SavedWork;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A task with its attempts, and what each feature has stored about it. A loop stands first among the attempts. */
public record Task(
        long id,
        String title,
        String prompt,
        TaskBase source,
        TaskOptions options,
        int priority,
        List<String> warnings,
        Instant createdAt,
        boolean reviewed,
        List<Attempt> attempts,
        Map<Integer, ReviewJson> reviews,
        Map<Integer, LandingTarget> targets,
        Map<Integer, List<LandingJson>> landings,
        @Nullable Loop loop,
        Map<Integer, WorkerJob.Holder> holders,
        Evidence evidence) {
    public Task with(Evidence other) {
        return new Task(
                id, title, prompt, source, options, priority, warnings, createdAt, reviewed, attempts, reviews, targets,
                landings, loop, holders, other);
    }

    /** The worker that has the attempt, or had it last. */
    public Optional<WorkerJob.Holder> holder(AttemptId attempt) {
        return Optional.ofNullable(holders.get(attempt.number()));
    }

    /** The attempts that offer a result: all of them, but of a loop only the first. */
    public List<Attempt> results() {
        return options.goal() == null ? attempts : attempts.subList(0, 1);
    }

    public Optional<Experiment> experiment(Attempt attempt) {
        return Optional.ofNullable(
                loop == null ? null : loop.experiments().get(attempt.id().number()));
    }

    /** The commit at which a loop's result stands now. */
    public String loopCommit() {
        SavedWork work = attempts.get(0).findings().work();
        return work == null ? source.base() : work.commit();
    }

    /** The commit that an attempt's changes are counted from. */
    public String baseOf(Attempt attempt) {
        return experiment(attempt).map(Experiment::base).orElse(source.base());
    }

    /** When a loop's total time is up. Null if it has no such limit, or has not begun. */
    public @Nullable Instant deadline() {
        LoopGoal goal = options.goal();
        Instant began = attempts.get(0).startedAt();
        return goal == null || goal.total() == null || began == null ? null : began.plus(goal.total());
    }

    public boolean isOverdue(Instant now) {
        Instant deadline = deadline();
        // The queue wakes attempts by the millisecond.
        return deadline != null && now.toEpochMilli() >= deadline.toEpochMilli();
    }

    /** Whether this is an experiment that its loop has yet to judge, and still will. */
    public boolean awaitsVerdict(Attempt attempt) {
        return loop != null
                && !loop.finished()
                && experiment(attempt)
                        .filter(experiment -> experiment.outcome() == null)
                        .isPresent();
    }

    public boolean experimentsHaveEnded() {
        return attempts.stream().skip(1).allMatch(attempt -> attempt.state().ended());
    }

    /** A reply hides the review, which is dropped once that reply starts. */
    public Optional<ReviewJson> review(Attempt attempt) {
        return Optional.ofNullable(reviews.get(attempt.id().number())).filter(review -> attempt.ended());
    }

    /** What was last asked of the attempt's landing, if anything. */
    public Optional<LandingTarget> chosenTarget(Attempt attempt) {
        return Optional.ofNullable(targets.get(attempt.id().number()));
    }

    /**
     * Where the attempt lands unless a branch is named. One that was named holds until an accept that named it has
     * succeeded, and again for the work of a later turn.
     */
    public @Nullable String target(Attempt attempt) {
        SavedWork work = attempt.findings().work();
        return chosenTarget(attempt)
                .filter(chosen -> source.branch() == null
                        || work == null
                        || !work.commit().equals(chosen.served()))
                .map(LandingTarget::branch)
                .orElse(source.branch());
    }

    /** Oldest first. */
    public List<LandingJson> landings(Attempt attempt) {
        return landings.getOrDefault(attempt.id().number(), List.of());
    }

    public boolean reviewIs(Attempt attempt, ReviewState state) {
        return review(attempt).filter(review -> review.is(state)).isPresent();
    }

    /** The attempt's branch, unless it has none, was discarded, or is an experiment that has been judged. */
    public Optional<SavedWork> work(Attempt attempt) {
        return Optional.ofNullable(attempt.findings().work())
                .filter(work -> !reviewIs(attempt, ReviewState.DISCARDED))
                .filter(work -> experiment(attempt).map(Experiment::outcome).isEmpty());
    }

    /** Refuses an attempt that runs, or that something else is busy with. {@code then} is what the user wanted. */
    public void requireIdle(Attempt attempt, String then) {
        if (!attempt.ended()) {
            throw Refusal.badInput(
                    attempt.id() + " is still " + attempt.state().name() + "; wait for it or cancel it, then " + then);
        }
        if (awaitsVerdict(attempt)) {
            throw Refusal.badInput(
                    attempt.id() + " is still to be judged; wait for its round or cancel the loop, then " + then);
        }
        if (reviewIs(attempt, ReviewState.WORKING)) {
            throw Refusal.badInput(attempt.id() + " is being accepted or discarded; wait for that, then " + then);
        }
    }

    private Stream<AttemptState> states() {
        return Stream.concat(
                attempts.stream().map(Attempt::state), Stream.ofNullable(loop).map(Loop::state));
    }

    public boolean attemptsHaveEnded() {
        return states().allMatch(AttemptState::ended);
    }

    public boolean ended() {
        return attemptsHaveEnded() && !evidence.status().awaited();
    }

    /** The best ending among its results. */
    public StateName ending() {
        return best(results()).state().name();
    }

    /** Whether its best result is to land or become a pull request, now that it has ended. A user who took over may have left it half done. */
    public boolean wantsPublishing() {
        return (options.pullRequest() || options.land())
                && ending() == StateName.DONE
                && !endedInLandingRepair()
                && attempts.stream().noneMatch(attempt -> attempt.askedAs(TurnKind.ATTACH));
    }

    /** Whether its last turn was one that the landing queue asked for, and reports on. */
    public boolean endedInLandingRepair() {
        return attempts.stream()
                .max(Comparator.comparing(
                        attempt -> requireNonNullElse(attempt.turn().endedAt(), Instant.MIN)))
                .filter(attempt -> attempt.askedAs(TurnKind.MERGE))
                .isPresent();
    }

    public List<Attempt> attempts(TaskReference reference) {
        return attempts.stream()
                .filter(attempt -> reference.covers(attempt.id()))
                .toList();
    }

    public Attempt attempt(AttemptId id) {
        return attempts.stream()
                .filter(attempt -> attempt.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** The one of the highest rank, among some of its attempts that have ended. */
    public Attempt best(List<Attempt> among) {
        return Collections.min(
                among,
                Comparator.comparing((Attempt attempt) -> attempt.state().name())
                        .thenComparingInt(
                                attempt -> evidence.order().indexOf(attempt.id().number())));
    }

    public TaskStatus group() {
        if (evidence.status().awaited() || states().anyMatch(state -> state instanceof AttemptState.Running)) {
            return TaskStatus.RUNNING;
        }
        if (!ended()) {
            return TaskStatus.WAITING;
        }
        boolean hasResult = results().stream()
                .filter(attempt -> !reviewIs(attempt, ReviewState.DISCARDED))
                .anyMatch(attempt ->
                        attempt.findings().work() != null || attempt.plan().isPresent());
        return hasResult && !reviewed ? TaskStatus.REVIEW : TaskStatus.FINISHED;
    }
}
