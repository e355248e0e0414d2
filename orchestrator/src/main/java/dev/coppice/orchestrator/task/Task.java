package dev.coppice.orchestrator.task;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A task with its attempts. */
public record Task(
        long id,
        String title,
        String prompt,
        Source source,
        Options options,
        int priority,
        List<String> warnings,
        Instant createdAt,
        boolean reviewed,
        List<Attempt> attempts) {

    public boolean ended() {
        return attempts.stream().allMatch(attempt -> attempt.state().ended());
    }

    public List<Attempt> attempts(Reference reference) {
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

    /** The best ending, then the smallest change. Meant for attempts that have ended. */
    public static Attempt best(List<Attempt> attempts) {
        return Collections.min(attempts, Comparator.comparing(Attempt::state).thenComparingLong(Attempt::changedLines));
    }

    public Group group() {
        if (attempts.stream().anyMatch(attempt -> attempt.state() == State.RUNNING)) {
            return Group.RUNNING;
        }
        if (!ended()) {
            return Group.WAITING;
        }
        boolean hasResult = attempts.stream()
                .anyMatch(attempt -> attempt.findings().work() != null || attempt.state() == State.PLANNED);
        return hasResult && !reviewed ? Group.REVIEW : Group.FINISHED;
    }
}
