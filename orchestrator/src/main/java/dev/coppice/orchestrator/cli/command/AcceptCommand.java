package dev.coppice.orchestrator.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.error.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Land results, each an attempt or the first of a race, or open pull requests for them.")
final class AcceptCommand extends Subcommand {
    private static final long POLL_MILLIS = 100;

    @Parameters(
            arity = "1..*",
            paramLabel = "ID",
            description = "A task (12) or an attempt (12.1). Several are checked together.")
    List<String> ids = new ArrayList<>();

    @Option(names = "--merge", description = "Fast-forward, or make a merge commit (the default).")
    boolean merge;

    @Option(names = "--squash", description = "Make one commit.")
    boolean squash;

    @Option(names = "--rebase", description = "Replay the attempt's commits.")
    boolean rebase;

    @Option(names = "--pr", description = "Push the branch and open a pull request; with --squash, as one commit.")
    boolean pr;

    @Option(names = "--resolve", description = "Hand a conflict with the target to the agent.")
    boolean resolve;

    @Option(
            names = "--into",
            paramLabel = "BRANCH",
            description = "The target (default: the one last tried, or the branch that the task started from).")
    @Nullable
    String into;

    @Option(names = "--commit", paramLabel = "SHA", description = "Land it only if its branch is at this commit.")
    @Nullable
    String commit;

    @Option(names = "--from", paramLabel = "SHA", description = "Land it only if its diff still begins at this commit.")
    @Nullable
    String from;

    @Option(names = "--no-check", description = "Do not run the check on the merged result.")
    boolean skipCheck;

    @Option(names = "--no-verify", description = "Do not run the repository's git hooks.")
    boolean skipHooks;

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "The commit's message. Without --merge, it squashes.")
    @Nullable
    String message;

    @Option(
            names = "--repair",
            paramLabel = "N",
            description = "Hand a conflict or a failed check back to the agent, up to N times.")
    @Nullable
    Integer repair;

    @Override
    int run(CommandContext context) {
        if (Stream.of(merge, squash && !pr, rebase, pr, resolve)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Refusal.badInput(
                    "--merge, --squash, --rebase, --pr and --resolve exclude each other, but for --pr --squash; give one");
        }
        if (resolve && (commit != null || from != null || message != null || repair != null)) {
            throw Refusal.badInput(
                    "--resolve makes a new commit and lands nothing; leave out --commit, --from, --message and --repair");
        }
        ApiClient client = context.client();
        List<String> attempts =
                ids.stream().map(id -> chooseAttempt(context, id)).distinct().toList();
        AcceptRequest request = new AcceptRequest(
                squash ? "squash" : rebase ? "rebase" : merge ? "merge" : null,
                into,
                commit,
                from,
                message,
                repair,
                skipCheck,
                skipHooks,
                pr,
                client.connection().wantedVariables());
        List<ReviewJson> reviews = new ArrayList<>();
        if (resolve) {
            attempts.forEach(id -> client.resolve(id, into));
            context.terminal()
                    .progress("The agent will merge the target. Follow it with `coppice wait "
                            + String.join(" ", attempts) + "`, then accept again.");
        } else if (pr) {
            attempts.forEach(id -> reviews.add(report(context, followPush(context, id, client.accept(id, request)))));
        } else {
            reviews.addAll(follow(context, client.acceptAll(attempts, request)));
        }
        if (json) {
            context.terminal()
                    .json(
                            ids.size() == 1
                                    ? client.task(attempts.get(0))
                                    : attempts.stream().map(client::task).toList());
        } else if (!pr && !resolve) {
            offerToDiscardRivals(context, attempts);
        }
        return reviews.stream().allMatch(ReviewJson::landed) ? 0 : 1;
    }

    /** A race stands for its first. */
    private static String chooseAttempt(CommandContext context, String id) {
        TaskJson task = context.client().task(id);
        if (task.after() != null) {
            new TaskReport(context.terminal()).warn(List.of(task));
        }
        if (task.named(id).size() > 1) {
            ComparisonJson comparison = context.client().comparison(id);
            String first = comparison.toAccept(task.ended()).id();
            context.terminal().progress(comparison.verdict());
            return first;
        }
        if (task.named(id).get(0).needsTestEdits()) {
            context.terminal().progress("warning: " + id + " " + EvidenceJson.NEEDS_TEST_EDITS);
        }
        return task.named(id).get(0).id();
    }

    /** Reports each result as it ends. */
    private List<ReviewJson> follow(CommandContext context, LandingBatchJson started) {
        if (started.results().size() > 1 || repair != null) {
            context.client().connection().follow();
        }
        Set<String> reported = new HashSet<>();
        // Only changes are progress, so that a quick accept prints nothing but its outcome.
        Set<String> shown = new HashSet<>();
        started.results().forEach(result -> shown.add(result.review().message()));
        for (LandingBatchJson batch = started; ; batch = context.client().landing(batch.id())) {
            for (LandingBatchJson.Result result : batch.results()) {
                String doing = result.review().message();
                if (!result.review().is(ReviewState.WORKING) && reported.add(result.attempt())) {
                    report(context, result.review());
                } else if (result.review().is(ReviewState.WORKING) && shown.add(doing)) {
                    context.terminal()
                            .progress((batch.results().size() == 1 ? "" : result.attempt() + ": ") + doing + "…");
                }
            }
            if (batch.ended()) {
                if (batch.results().size() > 1) {
                    context.terminal().progress(batch.summary() + ".");
                }
                return batch.results().stream()
                        .map(LandingBatchJson.Result::review)
                        .toList();
            }
            PollDelay.millis(POLL_MILLIS);
        }
    }

    private ReviewJson report(CommandContext context, ReviewJson review) {
        if (review.output() != null) {
            context.terminal().progress(review.output());
        }
        if (!review.landed()) {
            context.terminal().error(review.message());
        } else if (!json) {
            context.terminal().result(review.message());
        }
        return review;
    }

    private static void offerToDiscardRivals(CommandContext context, List<String> attempts) {
        List<String> rivals = attempts.stream()
                .map(context.client()::task)
                .filter(task -> task.results().stream()
                        .anyMatch(attempt ->
                                attempt.review() != null && attempt.review().landed()))
                .flatMap(task -> task.results().stream())
                .filter(attempt -> attempt.ended() && attempt.branch() != null && attempt.review() == null)
                .map(AttemptJson::id)
                .distinct()
                .toList();
        if (rivals.isEmpty()) {
            return;
        }
        if (!context.terminal().canAsk()) {
            context.terminal().progress("To delete the other attempts: coppice discard " + String.join(" ", rivals));
        } else if (context.terminal()
                .ask("Discard the other attempts, " + String.join(", ", rivals) + "? [y/N] ")
                .strip()
                .matches("(?i)y(es)?")) {
            rivals.forEach(
                    id -> DiscardCommand.print(context, id, context.client().discard(id)));
        }
    }

    private static ReviewJson followPush(CommandContext context, String id, TaskJson started) {
        ReviewJson review = review(started, id);
        while (review.is(ReviewState.WORKING)) {
            PollDelay.millis(POLL_MILLIS);
            review = review(context.client().task(id), id);
        }
        return review;
    }

    private static ReviewJson review(TaskJson task, String id) {
        return requireNonNullElse(
                task.named(id).get(0).review(),
                ReviewJson.of(
                        ReviewState.BLOCKED, "a reply has reopened " + id + "; see `coppice show " + id + "`", null));
    }
}
