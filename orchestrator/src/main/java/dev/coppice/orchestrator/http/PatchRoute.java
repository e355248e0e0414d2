package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.AttemptChangeCache;
import dev.coppice.orchestrator.review.CommitRange;
import dev.coppice.orchestrator.review.DiffQuery;
import dev.coppice.orchestrator.review.DiffReader;
import dev.coppice.orchestrator.review.DiffStatFormatter;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sends an attempt's patch through a file, so that a huge one needs neither memory nor a thread that waits for a slow reader. */
record PatchRoute(TaskQueries tasks, AttemptChangeCache pending, DiffReader diffs, Path temporaryFolder)
        implements Handler<RoutingContext> {

    private record Shown(CommitRange range, boolean landed) {
        Shown(CommitRange range) {
            this(range, false);
        }
    }

    private record Patch(Shown shown, Path file) {}

    @Override
    public void handle(RoutingContext context) {
        JsonResponses.blocking(
                        context,
                        ignored -> write(
                                shown(
                                        context.pathParam("id"),
                                        DiffQuery.of(name -> context.request().getParam(name, ""))),
                                RequestParser.flag(context, "stat")))
                .onSuccess(patch -> context.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                        .putHeader("Coppice-From", patch.shown().range().fromCommit())
                        .putHeader("Coppice-Commit", patch.shown().range().toCommit())
                        .putHeader(
                                "Coppice-Landed", String.valueOf(patch.shown().landed()))
                        .sendFile(patch.file().toString())
                        .onComplete(sent ->
                                context.vertx().fileSystem().delete(patch.file().toString())));
    }

    private Shown shown(String id, DiffQuery query) throws IOException {
        TaskJson task = tasks.get(id);
        AttemptJson attempt = attempt(task, id);
        Path repo = Path.of(task.repo());
        if (query.range(repo).isPresent()) {
            return new Shown(query.range(repo).get());
        }
        String commit = pending.commitOf(task, attempt);
        if (query.against() != null) {
            TaskJson other = tasks.get(query.against());
            if (!other.repo().equals(task.repo())) {
                throw Refusal.badInput(
                        id + " and " + query.against() + " belong to different repositories; name attempts of one");
            }
            return new Shown(new CommitRange(repo, pending.commitOf(other, attempt(other, query.against())), commit));
        } else if (attempt.commit() == null) {
            return new Shown(new CommitRange(repo, commit, commit));
        }
        Change change = pending.of(task, attempt, query.into());
        return new Shown(new CommitRange(repo, change.shownFrom(), change.commit()), change.hasLanded());
    }

    private AttemptJson attempt(TaskJson task, String id) {
        return task.attempts().get(tasks.attempt(id).id().number() - 1);
    }

    private Patch write(Shown shown, boolean stat) throws IOException {
        CommitRange range = shown.range();
        Path file = Files.createTempFile(temporaryFolder, "patch", "");
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            if (stat) {
                out.write(DiffStatFormatter.of(
                                diffs.files(range, 0, Integer.MAX_VALUE).files())
                        .getBytes(StandardCharsets.UTF_8));
            } else {
                diffs.writePatch(range, out);
            }
            return new Patch(shown, file);
        } catch (IOException | RuntimeException e) {
            Files.delete(file);
            throw e;
        }
    }
}
