package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.change.UnresolvedConflicts;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.EvidenceJsonMapper;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user has asked to land, and where.
 *
 * @param tip of the attempt's branch when it was asked for
 * @param leakedSecrets names of the secrets in its commits, or in those of the results beneath it
 * @param needsReading whether it, or work beneath it, is not known to pass the tests as they were
 * @param agentAuthor under which agents commit
 * @param alone whether no other result was accepted with it
 */
record ResultToLand(
        Task task,
        Attempt attempt,
        SavedWork work,
        String tip,
        String target,
        AcceptRequest options,
        ResultLineage lineage,
        Set<String> leakedSecrets,
        boolean needsReading,
        CommitAuthor agentAuthor,
        boolean alone) {

    static ResultToLand of(
            TaskQueries tasks,
            AttemptId id,
            String tip,
            String target,
            AcceptRequest options,
            CommitAuthor agentAuthor,
            boolean alone) {
        String name = id.toString();
        Task task = tasks.task(name);
        Attempt attempt = task.attempt(id);
        LandingRiskFinder risks = new LandingRiskFinder(tasks);
        return new ResultToLand(
                task,
                attempt,
                workOf(task, attempt),
                tip,
                target,
                options,
                tasks.lineage(name),
                risks.leakedSecrets(name),
                risks.needsReading(name),
                agentAuthor,
                alone);
    }

    static SavedWork workOf(Task task, Attempt attempt) {
        return task.work(attempt)
                .orElseThrow(() -> Refusal.badInput(UserMessage.of(
                        attempt.id() + " has no branch; ",
                        MessageTerms.show(attempt.id().toString()),
                        " says why")));
    }

    /** How a refusal begins. */
    String unchanged() {
        return alone ? target + " is unchanged: " : attempt.id() + " did not land: ";
    }

    static void requireCommitId(@Nullable String id) {
        if (id != null && !id.matches("\\p{XDigit}{4,64}")) {
            throw Refusal.badInput("'" + TerminalText.line(id, 80)
                    + "' is not a commit id; give at least four digits of the one that `coppice compare` shows");
        }
    }

    /** Refuses a branch that is not at the commit which the user saw, or whose conflicts are still in its files. */
    void requireLandable(RepositoryWriter repository) throws IOException {
        String seen = options.commit();
        if (!repository.requireTip(work).equals(tip) || (seen != null && !names(seen, tip))) {
            throw Refusal.badInput(UserMessage.of(
                    unchanged() + attempt.id() + " has a newer commit than " + abbreviated(seen == null ? tip : seen)
                            + ", or another; ",
                    lookAgain()));
        }
        List<String> unresolved = UnresolvedConflicts.at(repository.git(), work.commit(), work.conflicts(), tip);
        if (!unresolved.isEmpty()) {
            throw Refusal.badInput(unchanged() + "the agent left conflicts unresolved, or commits unapplied, in "
                    + TerminalText.firstFew(unresolved) + "; reply to have them resolved");
        }
    }

    /** For a result that nobody has read. */
    void requireCleanEvidence() {
        EvidenceJson evidence = EvidenceJsonMapper.of(task, attempt);
        String doubt = !leakedSecrets.isEmpty()
                ? "its commits hold a secret"
                : needsReading
                        ? "it changes tests, and is not known to pass them as they were"
                        : evidence != null && evidence.findings().stream().anyMatch(EvidenceJson.Finding::serious)
                                ? "the reviewer found a serious fault"
                                : null;
        if (doubt != null) {
            throw Refusal.badInput(
                    UserMessage.of(attempt.id() + " does not land unattended, as " + doubt + "; ", lookAgain()));
        }
    }

    /** The same commit brings another change when the target has gained or lost a part of the work. */
    void requireStart(Change change, @Nullable String from) {
        if (from != null && !names(from, change.start().commit())) {
            throw Refusal.badInput(
                    UserMessage.of(unchanged() + "it would now gain another change than the one shown; ", lookAgain()));
        }
    }

    private UserMessage lookAgain() {
        return UserMessage.of("read ", MessageTerms.diff(attempt.id().toString()), ", then accept again");
    }

    private static boolean names(String digits, String commit) {
        return commit.startsWith(digits.toLowerCase(Locale.ROOT));
    }

    private static String abbreviated(String commit) {
        return commit.substring(0, Math.min(12, commit.length()));
    }
}
