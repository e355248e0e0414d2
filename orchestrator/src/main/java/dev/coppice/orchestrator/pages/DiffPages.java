package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.review.Baseline;
import dev.coppice.orchestrator.review.Diffs;
import dev.coppice.webui.page.Html;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.TaskPage;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Path;

/** The diff page, and the files that it loads on demand. */
final class DiffPages {
    private static final int FILES_A_PAGE = 50;

    private final Tasks tasks;
    private final Diffs diffs = new Diffs();

    DiffPages(Tasks tasks) {
        this.tasks = tasks;
    }

    /** The address of a file in an attempt's diff against its base. */
    static String url(String attemptId, int file) {
        return "/tasks/" + attemptId + "/diff?page=" + (file / FILES_A_PAGE + 1) + "#file-" + file;
    }

    Response files(RoutingContext context) throws IOException {
        TaskJson task = tasks.get(context.pathParam("id"));
        TaskPage open = TaskPages.open(task, context.pathParam("id"));
        int page = Math.max(1, number(context.request().getParam("page", "1")));
        Diffs.Listing listing = diffs.files(range(context, task, open), (page - 1) * FILES_A_PAGE, FILES_A_PAGE);
        return Response.ok(Html.diff(new DiffPage(
                open.task(),
                open.open(),
                task.attempts().stream()
                        .anyMatch(attempt -> attempt.id().equals(open.open().id()) && ComparePages.isOpen(attempt)),
                against(context),
                isSplit(context),
                listing.total(),
                page,
                (listing.total() + FILES_A_PAGE - 1) / FILES_A_PAGE,
                listing.files().stream().map(DiffViews::file).toList())));
    }

    Response lines(RoutingContext context) throws IOException {
        TaskJson task = tasks.get(context.pathParam("id"));
        TaskPage open = TaskPages.open(task, context.pathParam("id"));
        Diffs.Range range = range(context, task, open);
        // The values are forgotten when a task ends, so they cannot be masked here.
        if (holdsSecret(task, open.open().id()) || holdsSecret(task, against(context))) {
            return Response.ok(Html.fileLines(
                    DiffViews.notice("Not shown, because the branch may hold a secret. `coppice diff` prints it.")));
        }
        return Response.ok(Html.fileLines(
                DiffViews.lines(diffs.hunks(range, number(context.pathParam("file"))), isSplit(context))));
    }

    private static boolean holdsSecret(TaskJson task, String attemptId) {
        return task.attempts().stream()
                .anyMatch(attempt -> attempt.id().equals(attemptId)
                        && !attempt.leakedSecrets().isEmpty());
    }

    private static Diffs.Range range(RoutingContext context, TaskJson task, TaskPage open) throws IOException {
        AttemptJson to = result(task, open.open().id());
        String from = against(context).isEmpty()
                ? Baseline.of(task, to)
                : requireNonNull(result(task, against(context)).commit());
        return new Diffs.Range(Path.of(task.repo()), from, requireNonNull(to.commit()));
    }

    private static AttemptJson result(TaskJson task, String attemptId) {
        return task.attempts().stream()
                .filter(attempt -> attempt.id().equals(attemptId))
                .filter(attempt -> attempt.commit() != null)
                .findFirst()
                .orElseThrow(() -> Refusal.notFound(
                        "task " + task.id() + " has no changes from attempt " + attemptId + "; its page says why"));
    }

    private static String against(RoutingContext context) {
        return context.request().getParam("against", "");
    }

    private static boolean isSplit(RoutingContext context) {
        return "split".equals(context.request().getParam("view"));
    }

    private static int number(String text) {
        if (!text.matches("[0-9]{1,7}")) {
            throw Refusal.badInput("'" + text + "' is not a number; open the diff again from its task");
        }
        return Integer.parseInt(text);
    }
}
