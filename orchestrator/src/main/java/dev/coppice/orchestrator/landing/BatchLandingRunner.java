package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.LandingBatch.Entry;
import dev.coppice.orchestrator.task.LandingBatch.Stage;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CommitAuthor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lands the waiting results of a batch that share a target, in rounds. Each stacks what is left, checks it, and moves the target
 * only to a commit that was checked. Blocks.
 */
final class BatchLandingRunner {
    private static final Logger LOG = LoggerFactory.getLogger(BatchLandingRunner.class);
    private static final int MOST_MOVES = 5;

    private final TaskStore store;
    private final TaskQueries tasks;
    private final TaskRepositoryOpener repositories;
    private final MergeCheckRunner check;
    private final CommitAuthor agentAuthor;
    private final long id;
    private final String target;
    private final LandingCancellation cancellation;
    private final Map<AttemptId, String> starts = new HashMap<>();
    private final Set<AttemptId> passedHooks = new HashSet<>();
    private int moves;
    private int roundsWithNothingGood;

    BatchLandingRunner(
            TaskStore store,
            TaskQueries tasks,
            TaskRepositoryOpener repositories,
            MergeCheckRunner check,
            CommitAuthor agentAuthor,
            long id,
            String target,
            LandingCancellation cancellation) {
        this.store = store;
        this.tasks = tasks;
        this.repositories = repositories;
        this.check = check;
        this.agentAuthor = agentAuthor;
        this.id = id;
        this.target = target;
        this.cancellation = cancellation;
    }

    /** Those that wait for nothing but their turn. One whose leader has failed is among them, to be told so. */
    static List<Entry> ready(LandingBatch batch) {
        List<Entry> ready = new ArrayList<>();
        for (Entry entry : batch.in(Stage.WAITING)) {
            Entry leader =
                    entry.leader() == null ? null : batch.entry(entry.leader()).orElseThrow();
            if (leader == null
                    || leader.is(Stage.ENDED)
                    || (ready.contains(leader) && leader.target().equals(entry.target()))) {
                ready.add(entry);
            }
        }
        return ready;
    }

    /** An exception leaves those that it has not settled waiting. */
    void run() throws IOException, InterruptedException {
        while (true) {
            LandingBatch batch = store.read(tables -> tables.batches().find(id)).orElseThrow();
            List<Entry> entries = ready(batch).stream()
                    .filter(entry -> entry.target().equals(target))
                    .toList();
            if (entries.isEmpty()) {
                return;
            }
            cancellation.check();
            if (moves >= MOST_MOVES) {
                throw Refusal.unavailable(target + " keeps moving; accept again when it is quiet");
            }
            // If the target itself fails the check, bisecting would find each result bad at many times the cost.
            round(batch, roundsWithNothingGood > 1 ? entries.subList(0, 1) : entries);
        }
    }

    private void round(LandingBatch batch, List<Entry> entries) throws IOException, InterruptedException {
        Task first = tasks.task(entries.get(0).attempt().toString());
        RepositoryWriter repository = repositories.writer(first);
        String before = repository
                .tip(target)
                .orElseThrow(() -> Refusal.badInput(
                        UserMessage.of("the branch " + target + " is gone; name another with ", MessageTerms.INTO)));
        try (ScratchMerger merger = repositories.merger(first)) {
            ResultStack stack =
                    new ResultStack(repositories, merger, repositories.committer(first, merger, agentAuthor), before);
            GitHookScriptBuilder hooks = repositories.hooks(first);
            // Git would refuse the whole stack for one of these.
            Set<String> uncommitted = batch.entries().size() == 1 ? Set.of() : repository.uncommittedOn(target);
            for (Entry entry : entries) {
                try {
                    add(batch, entry, stack, repository, hooks, uncommitted);
                } catch (Refusal refusal) {
                    cancellation.check();
                    settle(entry.attempt(), null, ReviewJson.blocked(refusal, target));
                }
            }
            if (!stack.items().isEmpty()) {
                land(
                        stack.items(),
                        new StackBisector(check, merger, cancellation, this::announceCheck).bisect(stack.items()),
                        repository);
            }
        }
    }

    /** What fails only on top of others waits for the next round, since those may not land. */
    private void add(
            LandingBatch batch,
            Entry entry,
            ResultStack stack,
            RepositoryWriter repository,
            GitHookScriptBuilder hooks,
            Set<String> uncommitted)
            throws IOException, InterruptedException {
        Optional<Entry> leader = Optional.ofNullable(entry.leader())
                .flatMap(batch::entry)
                .filter(other -> !other.review().landed());
        if (leader.isPresent() && leader.get().is(Stage.ENDED)) {
            throw Refusal.badInput(
                    entry.attempt() + " did not land: it builds on " + entry.leader() + ", which did not");
        } else if (leader.isPresent()
                && stack.items().stream()
                        .noneMatch(item -> item.request().attempt().id().equals(entry.leader()))) {
            return;
        }
        boolean repaired = entry.repairs() > 0;
        AcceptRequest options = repaired
                ? batch.options().pinned(null, null)
                : batch.options()
                        .pinned(
                                batch.options().commit(),
                                starts.getOrDefault(
                                        entry.attempt(), batch.options().from()));
        ResultToLand request = ResultToLand.of(
                tasks,
                entry.attempt(),
                entry.tip(),
                target,
                options,
                agentAuthor,
                batch.entries().size() == 1);
        request.requireLandable(repository);
        if (repaired || batch.unattended()) {
            request.requireCleanEvidence();
        }
        ResultStack.Placement placed = stack.place(request, entry, batch.unattended(), cancellation);
        if (placed instanceof ResultStack.Left left) {
            if (stack.items().isEmpty()) {
                settle(entry.attempt(), left.from(), left.review());
            }
            return;
        }
        ResultStack.Item item = (ResultStack.Item) placed;
        List<String> inTheWay = uncommitted.isEmpty()
                ? List.of()
                : stack.changedBy(item).stream().filter(uncommitted::contains).toList();
        if (!inTheWay.isEmpty()) {
            throw Refusal.badInput(request.unchanged() + "it would overwrite your uncommitted "
                    + TerminalText.firstFew(inTheWay) + "; commit or stash that, then accept it again");
        }
        if (stack.items().isEmpty()) {
            starts.put(entry.attempt(), item.from());
        }
        Optional<ReviewJson> refused = passedHooks.contains(entry.attempt())
                ? Optional.empty()
                : check.hooks(request, item.commit(), hooks.beforeCommits(item.parent()), cancellation);
        if (refused.isEmpty()) {
            passedHooks.add(entry.attempt());
            stack.push(item);
        } else if (stack.items().isEmpty()) {
            settle(entry.attempt(), refused.get().is(ReviewState.CHECK_FAILED) ? item.from() : null, refused.get());
        }
    }

    private void land(List<ResultStack.Item> items, StackBisector.Found found, RepositoryWriter repository)
            throws IOException {
        List<ResultStack.Item> good = items.subList(0, found.good());
        roundsWithNothingGood = good.isEmpty() ? roundsWithNothingGood + 1 : 0;
        for (ResultStack.Item item : good) {
            try {
                item.request().requireLandable(repository);
            } catch (Refusal moved) {
                settle(item.request().attempt().id(), null, ReviewJson.blocked(moved, target));
                return;
            }
        }
        if (!good.isEmpty() && !advance(good, repository)) {
            moves++;
        } else if (found.failure() != null) {
            ResultStack.Item bad = items.get(found.good());
            AttemptId attempt = bad.request().attempt().id();
            settle(
                    attempt,
                    bad.from(),
                    found.failure().of(bad.request(), MessageTerms.repairOrSkipCheck(attempt.toString())));
        }
    }

    /** False if the target has moved meanwhile. */
    private boolean advance(List<ResultStack.Item> items, RepositoryWriter repository) throws IOException {
        LandingBatch.Advance advance = new LandingBatch.Advance(
                target,
                items.get(items.size() - 1).commit(),
                items.stream()
                        .map(item ->
                                new LandingBatch.Landed(item.request().attempt().id(), item.review(), item.landing()))
                        .toList());
        try {
            store.apply(transaction -> BatchTransitions.update(transaction, id, batch -> batch.advancing(advance)));
        } catch (RuntimeException e) {
            LOG.warn("cannot note the landing on {} beforehand", target, e);
        }
        boolean moved = repository.advance(target, items.get(0).parent(), advance.commit(), cancellation);
        new ReviewRecorder(store)
                .persist(transaction -> finishAdvance(transaction, id, moved ? advance.results() : List.of()));
        return moved;
    }

    static void finishAdvance(TaskTransaction transaction, long id, List<LandingBatch.Landed> results) {
        BatchTransitions.update(transaction, id, batch -> batch.advancing(null));
        results.forEach(landed -> BatchTransitions.move(
                transaction, id, landed.attempt(), entry -> entry.in(Stage.ENDED, landed.review()), landed.landing()));
    }

    private void announceCheck(List<ResultStack.Item> items) {
        ReviewJson working = ReviewJson.of(
                ReviewState.WORKING,
                "running the check on "
                        + (items.size() == 1 ? "the merged result" : items.size() + " results together"),
                target);
        store.apply(transaction -> {
            BatchTransitions.update(transaction, id, LandingBatch::checkedOnceMore);
            items.forEach(item -> BatchTransitions.move(
                    transaction, id, item.request().attempt().id(), entry -> entry.in(Stage.WAITING, working), null));
        });
    }

    /** With a {@code from}, a failure is one that its agent could mend. */
    private void settle(AttemptId attempt, @Nullable String from, ReviewJson review) {
        new ReviewRecorder(store).persist(transaction -> {
            int most = transaction
                    .tables()
                    .batches()
                    .find(id)
                    .orElseThrow()
                    .options()
                    .mostRepairs();
            BatchTransitions.move(
                    transaction,
                    id,
                    attempt,
                    entry -> from != null && !review.landed() && entry.repairs() < most
                            ? entry.toRepair(from, review)
                            : entry.in(Stage.ENDED, review),
                    null);
        });
    }
}
