package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.queue.EvidenceJsonMapper;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.spec.SavedWork;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds what should keep a result from landing unread, in its own commits and in those of the results it follows. Blocks. */
public record LandingRiskFinder(TaskQueries tasks) {
    /** The names of the secrets in an attempt's commits, and in those of the results that it follows. */
    public Set<String> leakedSecrets(String id) {
        Set<String> leaked = new TreeSet<>();
        Optional.ofNullable(tasks.attempt(id).findings().work()).ifPresent(work -> leaked.addAll(work.leakedSecrets()));
        for (Task later = tasks.task(id); later.source().after() != null; ) {
            TaskReference after = later.source().after();
            String base = later.source().base();
            later = tasks.task(after.toString());
            List<SavedWork> works = later.attempts(after).stream()
                    .flatMap(earlier -> Stream.ofNullable(earlier.findings().work()))
                    .toList();
            // If a reply has moved the one that was followed, it may be any.
            boolean known = works.stream().anyMatch(work -> work.commit().equals(base));
            works.stream()
                    .filter(work -> !known || work.commit().equals(base))
                    .forEach(work -> leaked.addAll(work.leakedSecrets()));
        }
        return leaked;
    }

    /** Whether a person must read the tests of this attempt, or of a result beneath it that has not landed. */
    public boolean needsReading(String id) {
        Task task = tasks.task(id);
        boolean needs = EvidenceJsonMapper.needsReading(task, tasks.attempt(id));
        while (!needs && task.source().after() != null) {
            String base = task.source().base();
            Task leader = tasks.task(task.source().after().toString());
            needs = leader.attempts().stream()
                    .anyMatch(attempt -> base.equals(attempt.turn().commit())
                            && leader.landings(attempt).isEmpty()
                            && EvidenceJsonMapper.needsReading(leader, attempt));
            task = leader;
        }
        return needs;
    }
}
