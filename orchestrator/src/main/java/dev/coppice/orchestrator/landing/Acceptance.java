package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.State;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.workspace.MergeBench;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One accept: merges, checks what was merged, and moves the target only from the commit that was checked. Blocks. */
final class Acceptance {

    private static final int MOST_ROUNDS = 5;
    private static final int MOST_NAMED = 10;

    private final Landings.Parts parts;
    private final LandingRequest request;
    private final Cancellation cancellation;
    private final Task task;
    private final Attempt attempt;
    private final String target;
    private final Strategy strategy;
    private final UserRepository repository;

    Acceptance(Landings.Parts parts, LandingRequest request, Cancellation cancellation) {
        this.parts = parts;
        this.request = request;
        this.cancellation = cancellation;
        task = request.task();
        attempt = request.attempt();
        target = request.target();
        strategy = Strategy.parse(request.options().strategy());
        repository = parts.repository(task);
    }

    Outcome run() throws IOException, InterruptedException {
        String from = request.options().from();
        for (int round = 0; round < MOST_ROUNDS; round++) {
            request.requireLandable(repository);
            String before = repository
                    .tip(target)
                    .orElseThrow(() -> Refusal.badInput("the branch " + target + " is gone; name another with --into"));
            try (MergeBench bench = parts.bench(task)) {
                Change change = new ChangeFinder(
                                bench, parts.tasks().lineage(attempt.id().toString()), request.tip())
                        .to(before);
                if (requireNonNull(change.merge()).landed()) {
                    return Outcome.of(
                            accepted(target + " already has the work of " + attempt.id() + elsewhere(), before));
                }
                request.requireStart(change, from);
                from = change.start().commit();
                Optional<Outcome> outcome = land(bench, change, change.merge());
                if (outcome.isPresent()) {
                    return outcome.get();
                }
            }
        }
        throw Refusal.unavailable(target + " keeps moving; accept again when it is quiet");
    }

    private String elsewhere() {
        String own = task.source().branch();
        return own == null || own.equals(target) ? "" : "; `--into " + own + "` lands it there";
    }

    /** Empty if the target has moved meanwhile. */
    private Optional<Outcome> land(MergeBench bench, Change change, Change.Merge merge)
            throws IOException, InterruptedException {
        Integration.Result result = merge.result().clean()
                ? new Integration(
                                bench,
                                change,
                                merge,
                                task.title(),
                                repository.identity(parts.settings().current().author()))
                        .by(strategy, request.work().branch())
                : new Integration.Result.Conflict(merge.result().conflicts());
        if (result instanceof Integration.Result.Conflict conflict) {
            return Optional.of(Outcome.of(conflict(conflict.files())));
        }
        Integration.Result.Ready ready = (Integration.Result.Ready) result;
        bench.keep(ready.commit(), List.of(merge.target(), change.commit()));
        new FilterGuard(parts, request, change).refuseClearText(ready.commit(), merge.target());
        boolean passedBefore = attempt.state() == State.DONE
                && merge.result().tree().equals(bench.treeOf(request.work().commit()));
        if (!request.options().skipCheck() && !passedBefore && task.options().check() != null) {
            Optional<ReviewJson> failed = check(ready.commit());
            if (failed.isPresent()) {
                return failed.map(Outcome::of);
            }
            request.requireLandable(repository);
        }
        return repository.advance(target, merge.target(), ready.commit(), cancellation)
                ? Optional.of(landed(change, ready))
                : Optional.empty();
    }

    private Optional<ReviewJson> check(String commit) throws IOException, InterruptedException {
        parts.book()
                .record(
                        attempt.id(),
                        ReviewJson.of(ReviewJson.WORKING, "running the check on the merged result", target));
        AttemptResult result = parts.verifier()
                .run(task, attempt, commit, requireNonNull(task.options().check()), cancellation);
        cancellation.check();
        if (result.verdict().ending() == Ending.DONE) {
            return Optional.empty();
        }
        CheckResult check = result.findings().check();
        String message = target + " is unchanged: on the merged result, "
                + result.verdict().reason() + "; reply to have it fixed, or accept with --no-check";
        return Optional.of(new ReviewJson(
                ReviewJson.CHECK_FAILED,
                message,
                target,
                null,
                List.of(),
                check == null ? result.findings().errorLines() : check.output(),
                null));
    }

    private Outcome landed(Change change, Integration.Result.Ready ready) {
        String message = "accepted " + attempt.id() + " into " + target + " by "
                + ready.strategy().label()
                + (change.includes().isEmpty() ? "" : ", with " + TerminalText.firstFew(change.includes()))
                + (ready.strategy() == strategy
                        ? ""
                        : ", since a merge would not have brought just what the diff showed");
        return new Outcome(
                accepted(message, ready.commit()),
                new LandingJson(
                        target,
                        ready.strategy().label(),
                        task.baseOf(attempt),
                        change.start().commit(),
                        change.commit(),
                        ready.commit(),
                        Instant.now()));
    }

    private ReviewJson accepted(String message, String commit) {
        Set<String> leaked = parts.tasks().leakedSecrets(attempt.id().toString());
        String warning =
                leaked.isEmpty() ? "" : "; it holds the secret " + String.join(", ", leaked) + ", so do not push it";
        return new ReviewJson(ReviewJson.ACCEPTED, message + warning, target, commit, List.of(), null, null);
    }

    private ReviewJson conflict(List<String> files) {
        List<String> names =
                files.stream().map(file -> TerminalText.line(file, 300)).toList();
        String message = target + " is unchanged: " + attempt.id() + " conflicts with it in "
                + names.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMED ? " and more" : "") + "; `coppice accept " + attempt.id()
                + " --resolve` hands that to the agent";
        return new ReviewJson(
                ReviewJson.CONFLICT,
                message,
                target,
                null,
                names.stream().limit(1000).toList(),
                null,
                null);
    }
}
