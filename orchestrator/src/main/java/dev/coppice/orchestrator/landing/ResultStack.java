package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Results that are merged onto a target one after another, outside the user's repository. Blocks. */
final class ResultStack {
    private static final int MOST_NAMED = 10;

    private final TaskRepositoryOpener repositories;
    private final ScratchMerger merger;
    private final Committer committer;
    private final String bottom;
    private final List<Item> items = new ArrayList<>();

    /** What becomes of a result on top of the stack. {@code from} is where its change begins. */
    sealed interface Placement {
        String from();
    }

    record Item(ResultToLand request, String from, String parent, String tree, ReviewJson review, LandingJson landing)
            implements Placement {
        String commit() {
            return landing.landedAs();
        }
    }

    /** It conflicts, or has nothing to add. */
    record Left(String from, ReviewJson review) implements Placement {}

    ResultStack(TaskRepositoryOpener repositories, ScratchMerger merger, Committer committer, String bottom) {
        this.repositories = repositories;
        this.merger = merger;
        this.committer = committer;
        this.bottom = bottom;
    }

    List<Item> items() {
        return List.copyOf(items);
    }

    List<String> changedBy(Item item) throws IOException {
        return merger.changedFiles(item.parent(), item.tree());
    }

    void push(Item item) {
        items.add(item);
    }

    /** Leaves the stack as it is. Refuses a result that may not land. */
    Placement place(
            ResultToLand request, LandingBatch.Entry entry, boolean unattended, LandingCancellation cancellation)
            throws IOException {
        String top = items.isEmpty() ? bottom : items.get(items.size() - 1).commit();
        Change change = new ChangeFinder(merger, lineage(request.lineage()), request.tip()).to(top);
        Change.Merge merge = requireNonNull(change.merge());
        String from = change.start().commit();
        if (merge.landed()) {
            return new Left(
                    from,
                    accepted(
                            request,
                            request.target() + " already has the work of " + entry.attempt() + elsewhere(request),
                            top));
        }
        request.requireStart(change, request.options().from());
        if (unattended && !change.includes().isEmpty()) {
            throw Refusal.badInput(entry.attempt() + " does not land unattended, as it would bring "
                    + TerminalText.firstFew(change.includes()) + " along; read it, then accept it");
        }
        LandingCommitBuilder builder = new LandingCommitBuilder(merger, change, merge, request, committer);
        // Signing may wait for a passphrase.
        LandingCommitBuilder.Result result = merge.result().clean()
                ? cancellation.during(builder::build)
                : new LandingCommitBuilder.Result.Conflict(merge.result().conflicts());
        if (result instanceof LandingCommitBuilder.Result.Conflict conflict) {
            return new Left(from, conflict(request, conflict.files()));
        }
        LandingCommitBuilder.Result.Ready ready = (LandingCommitBuilder.Result.Ready) result;
        merger.keep(ready.commit(), List.of(top, change.commit()));
        new GitFilterBypassGuard(repositories, request, change).refuseClearText(ready.commit(), top);
        String message = "accepted " + entry.attempt() + " into " + request.target() + " by "
                + ready.strategy().label()
                + (change.includes().isEmpty() ? "" : ", with " + TerminalText.firstFew(change.includes()))
                + (ready.strategy() == builder.wanted()
                        ? ""
                        : ", since a " + builder.wanted().label() + " would not have brought just what the diff showed")
                + repairs(entry, top, merge.result().tree());
        return new Item(
                request,
                from,
                top,
                merge.result().tree(),
                accepted(request, message, ready.commit()),
                new LandingJson(
                        request.target(),
                        ready.strategy().label(),
                        request.task().baseOf(request.attempt()),
                        from,
                        change.commit(),
                        ready.commit(),
                        Instant.now()));
    }

    /** With the stacked results that this one follows, as if they had landed. */
    private ResultLineage lineage(ResultLineage known) {
        Stream<LandingJson> stacked = items.stream()
                .filter(item -> known.followed().stream()
                        .anyMatch(followed ->
                                followed.task() == item.request().task().id()))
                .map(Item::landing);
        return new ResultLineage(
                known.repo(),
                known.base(),
                known.dirty(),
                known.followed(),
                known.turns(),
                Stream.concat(known.landings().stream(), stacked).toList(),
                known.ownLandings());
    }

    /** The files that now differ from what the change would have made as it was accepted. */
    private String repairs(LandingBatch.Entry entry, String top, String tree) throws IOException {
        LandingBatch.Range accepted = entry.accepted();
        if (accepted == null) {
            return "";
        }
        List<String> files = merger.changedFiles(
                merger.apply(accepted.from(), accepted.to(), top).tree(), tree);
        return ", after " + (entry.repairs() == 1 ? "a repair" : entry.repairs() + " repairs")
                + " in which the agent changed " + (files.isEmpty() ? "nothing" : TerminalText.firstFew(files));
    }

    private static String elsewhere(ResultToLand request) {
        String own = request.task().source().branch();
        return own == null || own.equals(request.target()) ? "" : "; accept it into " + own + " to land it there";
    }

    private static ReviewJson accepted(ResultToLand request, String message, String commit) {
        Set<String> leaked = request.leakedSecrets();
        String warning =
                leaked.isEmpty() ? "" : "; it holds the secret " + String.join(", ", leaked) + ", so do not push it";
        return new ReviewJson(
                ReviewState.ACCEPTED, message + warning, null, request.target(), commit, List.of(), null, null);
    }

    private static ReviewJson conflict(ResultToLand request, List<String> files) {
        List<String> names =
                files.stream().map(file -> TerminalText.line(file, 300)).toList();
        AttemptId id = request.attempt().id();
        String message = request.unchanged()
                + (request.alone() ? id + " conflicts with it" : "it conflicts with " + request.target()) + " in "
                + names.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMED ? " and more" : "");
        return ReviewJson.failure(
                ReviewState.CONFLICT,
                UserMessage.of(message, "; ", MessageTerms.resolve(id.toString())),
                request.target(),
                names.stream().limit(1000).toList(),
                null);
    }
}
