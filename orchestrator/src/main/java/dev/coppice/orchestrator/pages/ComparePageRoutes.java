package dev.coppice.orchestrator.pages;

import static dev.coppice.orchestrator.pages.DiffViews.visible;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ComparisonJson.Clash;
import dev.coppice.orchestrator.api.ComparisonJson.Entry;
import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.api.ComparisonJson.Merge;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.orchestrator.api.MergeState;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRankingJson;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.AttemptView;
import dev.coppice.webui.view.ChangeToAcceptView;
import dev.coppice.webui.view.ComparePage;
import dev.coppice.webui.view.ComparePage.Column;
import dev.coppice.webui.view.ComparePage.Finding;
import dev.coppice.webui.view.ComparePage.Outcome;
import dev.coppice.webui.view.PageFormat;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TaskView;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The comparison page. Its actions go to the API. */
public record ComparePageRoutes(TaskQueries tasks, AttemptComparisonService comparisons, Predicate<String> hasPreview)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/tasks/:id/compare").handler(PageResponse.from(this::show));
    }

    private PageResponse show(RoutingContext context) {
        TaskJson json = tasks.get(context.pathParam("id"));
        ComparisonJson comparison = comparisons.compare(json);
        TaskRankingJson.Reviewer reviewer = comparison.reviewer();
        TaskView task = TaskViews.of(json, tasks);
        return PageResponse.ok(PageRenderer.compare(new ComparePage(
                task,
                comparison.verdict(),
                reviewer == null
                        ? null
                        : reviewer.describe() + " (cost "
                                + PageFormat.cost(reviewer.costUsd(), reviewer.costEstimated()) + ")",
                EvidenceViews.of(task, comparison),
                comparison.rule(),
                comparison.notes().stream().map(TerminalText::plain).toList(),
                comparison.attempts().stream().map(entry -> column(task, entry)).toList(),
                comparison.fileCount(),
                comparison.files().stream().map(ComparePageRoutes::file).toList(),
                hasPreview.test(json.id()))));
    }

    private static Column column(TaskView task, Entry entry) {
        Merge merge = entry.merge();
        ReviewJson review = entry.attempt().review();
        ComparisonJson.Change change = entry.change();
        AttemptView attempt = task.attempt(entry.attempt().id());
        boolean open = isIdle(entry.attempt()) && change != null && merge != null && !merge.is(MergeState.MERGED);
        return new Column(
                entry.rank(),
                entry.reason(),
                attempt,
                merge == null ? null : merge(merge, entry.attempt()),
                change == null
                        ? null
                        : new ChangeToAcceptView(
                                entry.attempt().target(),
                                change.from(),
                                change.commit(),
                                change.remarks(entry.attempt().target())),
                change == null
                        ? attempt.changes()
                        : new AttemptView.Changes(
                                change.diff().files(),
                                change.diff().added(),
                                change.diff().deleted()),
                entry.clashes().stream().map(ComparePageRoutes::clash).toList(),
                Stream.concat(
                                entry.flags().stream().map(ComparePageRoutes::flag),
                                Stream.of(task.landedBeside(attempt))
                                        .filter(title -> open && !title.isEmpty())
                                        .map(title -> new Finding("warn", title, 0, List.of(), null)))
                        .toList(),
                review == null ? null : outcome(review, entry),
                open,
                open && review == null && merge != null && merge.is(MergeState.CONFLICT));
    }

    /** Whether it has a branch, and neither runs nor lands. */
    static boolean isIdle(AttemptJson attempt) {
        ReviewJson review = attempt.review();
        return attempt.ended() && attempt.branch() != null && (review == null || !review.is(ReviewState.WORKING));
    }

    private static Finding merge(Merge merge, AttemptJson attempt) {
        String target = attempt.target();
        return switch (merge.state()) {
            case CLEAN -> finding("good", "Merges cleanly into " + target, merge.conflicts(), null);
            case MERGED -> finding("good", "Already in " + target, merge.conflicts(), null);
            case CONFLICT ->
                finding(
                        "bad",
                        attempt.unresolvedConflicts().isEmpty()
                                ? "Conflicts with " + target
                                : "Has unresolved conflicts",
                        merge.conflicts(),
                        null);
            default -> finding("idle", "No merge tried", merge.conflicts(), null);
        };
    }

    private static Finding clash(Clash clash) {
        return finding(
                "warn",
                "Conflicts with " + clash.attempt() + ", " + TerminalText.line(clash.title(), 40),
                clash.conflicts(),
                "/tasks/" + clash.attempt() + "/compare");
    }

    private static Finding flag(Flag flag) {
        return finding(flag.kind().equals(Flag.SECRETS) ? "bad" : "warn", flag.title(), flag.names(), null);
    }

    private static Finding finding(String tone, String title, Names names, @Nullable String url) {
        return new Finding(
                tone,
                title,
                names.count(),
                names.first().stream().map(DiffViews::visible).toList(),
                url);
    }

    private static Outcome outcome(ReviewJson review, Entry entry) {
        if (entry.isUndone()) {
            return new Outcome(
                    StateBadge.of(review.state().label()),
                    "warn",
                    "It was accepted, but " + review.target() + " no longer has all of it.",
                    List.of(),
                    null,
                    null,
                    false);
        }
        String tone = switch (review.state()) {
            case WORKING -> "busy";
            case ACCEPTED, PULL_REQUEST -> "good";
            case CONFLICT, CHECK_FAILED -> "bad";
            case DISCARDED -> "idle";
            default -> "warn";
        };
        String output = review.output();

        return new Outcome(
                StateBadge.of(review.state().label()),
                tone,
                message(review),
                review.conflicts().stream().map(DiffViews::visible).toList(),
                output == null || output.isBlank() ? null : TerminalText.plain(output),
                TaskViews.pullRequestLink(review),
                review.is(ReviewState.CONFLICT) || review.is(ReviewState.CHECK_FAILED));
    }

    /** The stored messages of these failures name files and command-line options, which the page shows in its own way. */
    private static String message(ReviewJson review) {
        if (review.is(ReviewState.CONFLICT)) {
            return "Not accepted. It conflicts with " + review.target() + ", which is unchanged.";
        }
        if (review.is(ReviewState.CHECK_FAILED)) {
            return "Not accepted. The merged result did not pass the check, so " + review.target()
                    + " is unchanged. Hand it to the agent, or accept without the check.";
        }
        return TerminalText.plain(review.forPages());
    }

    private static ComparePage.File file(ComparisonJson.Row row) {
        return new ComparePage.File(
                visible(row.path()),
                row.changes().stream()
                        .map(cell -> new ComparePage.Change(
                                cell.attempt(),
                                cell.kind(),
                                cell.added(),
                                cell.deleted(),
                                cell.same(),
                                DiffPageRoutes.url(cell.attempt(), cell.number())))
                        .toList());
    }
}
