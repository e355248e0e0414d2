package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.webui.view.AttemptView;
import dev.coppice.webui.view.AttemptView.Note;
import dev.coppice.webui.view.AttemptView.Weight;
import dev.coppice.webui.view.PageFormat;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TaskView;
import dev.coppice.worker.output.TerminalText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the API's tasks into the views of the pages, dropping terminal escapes from what agents wrote. */
final class TaskViews {
    private TaskViews() {}

    static TaskView of(TaskJson task, TaskQueries tasks) {
        return of(task, new RepositoryNames(tasks.repos()), Instant.now());
    }

    static TaskView of(TaskJson task, RepositoryNames names, Instant now) {
        Duration budget = Duration.ofSeconds(task.budgetSeconds());
        return new TaskView(
                task.id(),
                TerminalText.plain(task.title()),
                TerminalText.plain(task.prompt()),
                task.repo(),
                names.of(task.repo()),
                task.base(),
                task.baseBranch(),
                budget,
                task.setup(),
                task.check(),
                task.profile(),
                task.network(),
                extras(task),
                task.createdAt(),
                task.warnings(),
                task.attempts().stream()
                        .map(attempt -> of(task, attempt, budget, now))
                        .toList(),
                LoopViews.of(task));
    }

    private static List<TaskView.Setting> extras(TaskJson task) {
        List<TaskView.Setting> extras = new ArrayList<>();
        if (task.repair() > 0) {
            extras.add(new TaskView.Setting("Repairs", "up to " + task.repair()));
        }
        if (task.maxCostUsd() != null) {
            extras.add(new TaskView.Setting("Cost limit", PageFormat.cost(task.maxCostUsd())));
        }
        if (task.priority() != 0) {
            extras.add(new TaskView.Setting("Priority", Integer.toString(task.priority())));
        }
        if (task.on() != null) {
            extras.add(new TaskView.Setting("Runs on", task.on()));
        }
        if (task.after() != null) {
            extras.add(new TaskView.Setting("After", task.after()));
        }
        return extras;
    }

    private static AttemptView of(TaskJson task, AttemptJson attempt, Duration budget, Instant now) {
        AttemptJson.Diff diff = attempt.diff();
        ImproveJson.Experiment experiment = attempt.experiment();
        // A loop's result has used what all its experiments have.
        ImproveJson loop = experiment == null ? task.improve() : null;
        AttemptJson.TokenCounts tokens = loop == null ? attempt.tokens() : loop.tokens();
        return new AttemptView(
                attempt.id(),
                attempt.describeAgent(),
                StateBadge.of(task.standingOf(attempt)),
                attempt.ended(),
                attempt.plan() != null,
                plain(experiment == null || experiment.reason() == null ? attempt.reason() : experiment.reason()),
                attempt.resumeAt(),
                attempt.turn(),
                review(attempt.review()),
                attempt.state() == StateName.RUNNING ? progress(attempt, budget, now) : null,
                attempt.ended() && attempt.startedAt() != null ? duration(attempt.workedSeconds()) : null,
                attempt.branch(),
                diff == null || attempt.commit() == null
                        ? null
                        : new AttemptView.Changes(diff.files(), diff.added(), diff.deleted()),
                tokens == null ? null : new AttemptView.Tokens(tokens.input(), tokens.output()),
                loop == null ? attempt.costUsd() : loop.costUsd(),
                loop == null ? attempt.costEstimated() : loop.costEstimated(),
                TerminalText.plain(attempt.commitMessage() == null ? task.title() : attempt.commitMessage()),
                plain(attempt.finalMessage()),
                plain(attempt.errorLines()),
                check(attempt.check()),
                notes(task, attempt));
    }

    private static AttemptView.@Nullable Review review(@Nullable ReviewJson review) {
        if (review == null) {
            return null;
        }

        return new AttemptView.Review(
                StateBadge.of(review.state().label()), TerminalText.plain(review.forPages()), pullRequestLink(review));
    }

    /** Only a web address may become a link. */
    static @Nullable String pullRequestLink(ReviewJson review) {
        String link = review.pullRequest();
        return link != null && link.matches("https?://\\S+") ? link : null;
    }

    private static AttemptView.Progress progress(AttemptJson attempt, Duration budget, Instant now) {
        if (attempt.stopping()) {
            return new AttemptView.Progress(AttemptView.Progress.STOPPING, null, budget);
        }
        String phase = attempt.phase() == null ? "prepare" : attempt.phase();
        return new AttemptView.Progress(phase, between(now, attempt.deadline()), budget);
    }

    private static List<Note> notes(TaskJson task, AttemptJson attempt) {
        return Stream.of(
                        note("Secrets in the branch", Weight.ALARM, attempt.leakedSecrets()),
                        note(
                                "Passes only through its test edits",
                                Weight.CAUTION,
                                attempt.needsTestEdits()
                                        ? List.of(
                                                "The old tests fail on its code. It is right only if they were wrong, or the task changed what they expect.")
                                        : List.of()),
                        note(
                                "The reviewer's findings",
                                Weight.WARNING,
                                attempt.evidence() == null
                                        ? List.of()
                                        : attempt.evidence().findings().stream()
                                                .map(EvidenceJson.Finding::describe)
                                                .toList()),
                        note(
                                "Warnings",
                                Weight.WARNING,
                                attempt.warnings().stream()
                                        .filter(warning -> !task.warnings().contains(warning))
                                        .toList()),
                        note("Refused hosts", Weight.WARNING, attempt.blockedHosts()),
                        note("Routes that the gateway refused", Weight.WARNING, attempt.refusedRoutes()),
                        note(
                                "Landings",
                                Weight.DETAIL,
                                attempt.landings().stream()
                                        .map(LandingJson::describe)
                                        .toList()),
                        note(
                                "Account",
                                Weight.DETAIL,
                                Stream.ofNullable(attempt.account())
                                        .map(account -> account.describe(attempt.model()))
                                        .toList()),
                        note("Changes to its private home", Weight.DETAIL, attempt.homeChanges()),
                        note(
                                "Worker",
                                Weight.DETAIL,
                                Stream.ofNullable(attempt.worker()).toList()),
                        note("Hosts reached", Weight.DETAIL, attempt.reachedHosts()),
                        note("Files copied in", Weight.DETAIL, attempt.includedFiles()))
                .filter(note -> !note.items().isEmpty())
                .toList();
    }

    private static Note note(String title, Weight weight, List<String> items) {
        return new Note(title, weight, items.stream().map(TerminalText::plain).toList());
    }

    private static @Nullable Duration between(@Nullable Instant from, @Nullable Instant to) {
        if (from == null || to == null) {
            return null;
        }
        return to.isBefore(from) ? Duration.ZERO : Duration.between(from, to);
    }

    static AttemptView.@Nullable Check check(AttemptJson.@Nullable Check check) {
        return check == null
                ? null
                : new AttemptView.Check(check.passed(), check.exitCode(), TerminalText.plain(check.output()));
    }

    static @Nullable Duration duration(@Nullable Double seconds) {
        return seconds == null ? null : Duration.ofMillis(Math.round(seconds * 1000));
    }

    static @Nullable String plain(@Nullable String text) {
        return text == null || text.isBlank() ? null : TerminalText.plain(text).stripTrailing();
    }
}
