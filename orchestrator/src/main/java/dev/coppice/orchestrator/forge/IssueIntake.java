package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.TaskBase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Makes one task for each time that someone with write access labels an issue. Blocks. */
final class IssueIntake {
    /** Forges count in seconds, so a second change can leave the time of the last update as it was. */
    private static final Duration SAME_UPDATE = Duration.ofSeconds(2);

    /** An issue that needed no task, and since when it is known to stand so. */
    private record Passed(Instant updatedAt, Instant since, boolean settled) {}

    private final TaskStore store;
    private final Submissions submissions;
    private final Map<Long, Passed> passed = new HashMap<>();

    IssueIntake(TaskStore store, Submissions submissions) {
        this.store = store;
        this.submissions = submissions.withIssues(UnaryOperator.identity());
    }

    void consider(ConnectedForgeProject connection, Forge.Issue issue, WriteAccessChecker access) throws IOException {
        List<ForgeThread> threads = store.read(tables -> tables.forges().ofIssue(connection.key(), issue.number()));
        Instant now = store.now().toInstant();
        Passed before = Optional.ofNullable(passed.get(issue.number()))
                .filter(last -> last.updatedAt().equals(issue.updatedAt()))
                .orElse(new Passed(issue.updatedAt(), now, false));
        if (before.settled() || threads.stream().anyMatch(ForgeThread::open)) {
            return;
        }
        Optional<Forge.Labelling> labelling =
                connection.forge().labelling(issue, connection.settings().labelName());
        if (labelling.isEmpty()) {
            // The event may be written after the issue.
            return;
        }
        Long event = labelling.get().id();
        if (threads.stream().anyMatch(thread -> event.equals(thread.label()))
                || !access.has(labelling.get().by())) {
            passed.put(
                    issue.number(),
                    new Passed(
                            issue.updatedAt(),
                            before.since(),
                            now.isAfter(before.since().plus(SAME_UPDATE))));
        } else if (isAsLabelled(connection, issue, labelling.get(), access)) {
            submit(connection, issue, event, access);
        } else {
            turnDown(connection, issue, event);
        }
    }

    /** The text was read before the edits are, so an edit in between is not missed. */
    private static boolean isAsLabelled(
            ConnectedForgeProject connection, Forge.Issue issue, Forge.Labelling labelling, WriteAccessChecker access)
            throws IOException {
        for (Forge.User editor : connection.forge().editorsSince(issue, labelling.at())) {
            if (!access.has(editor)) {
                return false;
            }
        }
        return true;
    }

    private void submit(ConnectedForgeProject connection, Forge.Issue issue, long event, WriteAccessChecker access)
            throws IOException {
        String branch = connection.project().defaultBranch();
        connection.git().requireBranch(connection.remotes().base().name(), branch);
        Map<String, Object> fields = new HashMap<>(
                Map.of("repo", connection.repo().toString(), "base", TaskBase.FETCHED + branch, "pr", true));
        Optional.ofNullable(connection.settings().template()).ifPresent(name -> fields.put("template", name));
        submissions.submit(
                IssueRequestResolver.withIssue(TaskRequest.of(fields), connection, issue, access),
                List.of(),
                (tables, task) -> tables.forges()
                        .save(tables.forges().ofTask(task).orElseThrow().labelled(event)));
    }

    private void turnDown(ConnectedForgeProject connection, Forge.Issue issue, long event) {
        ForgeThread thread = ForgeThread.begin(connection.key(), issue.number(), null)
                .labelled(event)
                .endedBy("it was edited", false);
        store.apply(transaction -> {
            transaction.tables().forges().save(thread);
            OutgoingForgeComments.add(
                    transaction,
                    connection.key(),
                    new OutgoingForgeComments.Post(
                            new Forge.Place(issue.number(), false),
                            thread.key(),
                            "Coppice has not started, since someone without write access may have edited this issue after it"
                                    + " was labelled. Read it again, then remove the label and add it once more."));
        });
    }
}
