package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeFailure;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One poll of one repository's forge. Blocks. */
public final class ForgePoll {
    private static final Logger LOG = LoggerFactory.getLogger(ForgePoll.class);

    private interface Step {
        void run() throws IOException;
    }

    private final TaskStore store;
    private final ForgeThreadSynchronizerFactory synchronizers;
    private final IssueIntake intake;
    private final OutgoingForgeComments posts;

    public ForgePoll(
            TaskStore store,
            ForgeThreadSynchronizerFactory synchronizers,
            Submissions submissions,
            OutgoingForgeComments posts) {
        this.store = store;
        this.synchronizers = synchronizers;
        this.intake = new IssueIntake(store, submissions);
        this.posts = posts;
    }

    /** Returns what went wrong with single issues, which keeps no other waiting. */
    List<String> run(ConnectedForgeProject connection) throws IOException {
        List<String> problems = new ArrayList<>();
        WriteAccessChecker access = new WriteAccessChecker(connection.forge());
        List<Forge.Issue> labelled = new ArrayList<>();
        try {
            labelled.addAll(connection.forge().labelled(connection.settings().labelName()));
        } catch (ForgeFailure failure) {
            if (failure.isTemporary()) {
                throw failure;
            }
            // A project may have its issues turned off, and pull requests all the same.
            problems.add("issues: " + describe(failure));
        }
        labelled.sort(Comparator.comparingLong(Forge.Issue::number));
        for (Forge.Issue issue : labelled) {
            attempt("issue " + issue.number(), problems, () -> intake.consider(connection, issue, access));
        }
        for (ForgeThread thread : store.read(tables -> tables.forges().open(connection.key()))) {
            attempt(
                    "task " + thread.task(),
                    problems,
                    () -> synchronizers.create(connection, access, thread).take(labelled));
        }
        posts.deliver(connection).ifPresent(problems::add);
        return problems;
    }

    private static void attempt(String subject, List<String> problems, Step step) throws IOException {
        try {
            step.run();
        } catch (IOException | RuntimeException e) {
            if (e instanceof ForgeFailure failure && failure.affectsAll()) {
                throw failure;
            }
            problems.add(subject + ": " + describe(e));
        }
    }

    static String describe(Exception failure) {
        if (failure instanceof IOException || failure instanceof Refusal) {
            return TerminalText.line(String.valueOf(failure.getMessage()), 500);
        }
        LOG.warn("a poll of a forge failed", failure);
        return TerminalText.line(failure.toString(), 300) + "; see the server's log";
    }
}
