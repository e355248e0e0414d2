package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ChangeScopeNotes;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.landing.LandingRiskFinder;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.AttemptChangeCache;
import dev.coppice.orchestrator.review.CommitRange;
import dev.coppice.orchestrator.review.DiffQuery;
import dev.coppice.orchestrator.review.DiffReader;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ChangeToAcceptView;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.TaskView;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The diff page, and the files that it loads on demand. */
public record DiffPageRoutes(TaskQueries tasks, AttemptChangeCache pending, DiffReader diffs) implements RouteGroup {
    private static final int FILES_PER_PAGE = 50;

    @Override
    public void mount(Router router) {
        router.get("/tasks/:id/diff").handler(PageResponse.from(this::files));
        router.get("/tasks/:id/diff/:file").handler(PageResponse.from(this::lines));
    }

    /** The address of a file in an attempt's diff. */
    static String url(String attemptId, int file) {
        return "/tasks/" + attemptId + "/diff?page=" + (file / FILES_PER_PAGE + 1) + "#file-" + file;
    }

    /** Shows the two commits in its address, or else the newest. Its links name them, so a later commit changes nothing shown. */
    private PageResponse files(RoutingContext context) throws IOException {
        TaskJson task = tasks.get(context.pathParam("id"));
        TaskView view = TaskViews.of(task, tasks);
        AttemptJson attempt = result(
                task, TaskPageRoutes.opened(task, context.pathParam("id")).id());
        DiffQuery query = query(context);
        Change change = pending.of(task, attempt, query.into());
        CommitRange newest = newest(task, query, change);
        CommitRange range = query.range(newest.repo()).orElse(newest);
        int pages = (diffs.files(range, 0, 0).total() + FILES_PER_PAGE - 1) / FILES_PER_PAGE;
        int page = Math.max(1, Math.min(pages, number(context.request().getParam("page", "1"))));
        DiffReader.Listing listing = diffs.files(range, (page - 1) * FILES_PER_PAGE, FILES_PER_PAGE);
        String target = query.into() == null ? attempt.target() : query.into();
        boolean showsChange = query.against() == null;
        return PageResponse.ok(PageRenderer.diff(new DiffPage(
                view,
                view.attempt(attempt.id()),
                ComparePageRoutes.isIdle(attempt) && !change.hasLanded(),
                new ChangeToAcceptView(
                        target,
                        showsChange ? range.fromCommit() : null,
                        range.toCommit(),
                        showsChange && range.equals(newest)
                                ? ChangeScopeNotes.of(Names.of(change.includes()), change.partlyLanded(), target)
                                : List.of()),
                range.fromCommit(),
                requireNonNullElse(query.into(), ""),
                outdated(range, newest),
                requireNonNullElse(query.against(), ""),
                isSplit(context),
                listing.total(),
                page,
                pages,
                listing.files().stream().map(DiffViews::file).toList(),
                findings(attempt, range),
                // Beside a sibling, Accept still lands the change to the target.
                diffs
                        .flags(
                                showsChange
                                        ? range
                                        : new CommitRange(range.repo(), change.shownFrom(), range.toCommit()))
                        .stream()
                        .map(ComparisonJson.Flag::title)
                        .toList())));
    }

    private static List<DiffPage.Finding> findings(AttemptJson attempt, CommitRange shown) {
        EvidenceJson evidence = attempt.evidence();
        return evidence == null || !shown.toCommit().equals(attempt.commit())
                ? List.of()
                : evidence.findings().stream()
                        .map(finding ->
                                new DiffPage.Finding(finding.file(), finding.line(), finding.serious(), finding.text()))
                        .toList();
    }

    private static @Nullable String outdated(CommitRange shown, CommitRange newest) {
        if (!shown.toCommit().equals(newest.toCommit())) {
            return "The branch has a newer commit than this page shows.";
        }
        return shown.equals(newest) ? null : "What this is compared with has changed.";
    }

    private PageResponse lines(RoutingContext context) throws IOException {
        TaskJson task = tasks.get(context.pathParam("id"));
        AttemptJson attempt = result(
                task, TaskPageRoutes.opened(task, context.pathParam("id")).id());
        DiffQuery query = query(context);
        // The values are forgotten when a task ends, so they cannot be masked here.
        if (holdsSecret(attempt.id()) || holdsSecret(query.against())) {
            return PageResponse.ok(PageRenderer.fileLines(
                    DiffViews.notice("Not shown, because the branch may hold a secret. The patch has it.")));
        }
        Optional<CommitRange> given = query.range(Path.of(task.repo()));
        CommitRange range =
                given.isPresent() ? given.get() : newest(task, query, pending.of(task, attempt, query.into()));
        return PageResponse.ok(PageRenderer.fileLines(
                DiffViews.lines(diffs.hunks(range, number(context.pathParam("file"))), isSplit(context))));
    }

    private boolean holdsSecret(@Nullable String attemptId) {
        return attemptId != null
                && !new LandingRiskFinder(tasks).leakedSecrets(attemptId).isEmpty();
    }

    private CommitRange newest(TaskJson task, DiffQuery query, Change change) throws IOException {
        String from =
                query.against() == null ? change.shownFrom() : pending.commitOf(task, result(task, query.against()));
        return new CommitRange(Path.of(task.repo()), from, change.commit());
    }

    private static AttemptJson result(TaskJson task, String attemptId) {
        return task.attempts().stream()
                .filter(attempt -> attempt.id().equals(attemptId))
                .filter(attempt -> attempt.commit() != null)
                .findFirst()
                .orElseThrow(() -> Refusal.notFound(
                        "task " + task.id() + " has no changes from attempt " + attemptId + "; its page says why"));
    }

    private static DiffQuery query(RoutingContext context) {
        return DiffQuery.of(name -> context.request().getParam(name, ""));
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
