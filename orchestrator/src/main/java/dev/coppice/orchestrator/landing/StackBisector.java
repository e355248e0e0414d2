package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds how much of a stack passes its results' checks: all of it in one run, or else by bisection. Blocks. */
record StackBisector(
        MergeCheckRunner check,
        ScratchMerger merger,
        LandingCancellation cancellation,
        Consumer<List<ResultStack.Item>> onRun) {
    /** The first {@code good} items pass. {@code failure} is that of the next, if there is one. */
    record Found(int good, MergeCheckRunner.@Nullable Failure failure) {}

    Found bisect(List<ResultStack.Item> items) throws IOException, InterruptedException {
        Optional<MergeCheckRunner.Failure> failure = run(items);
        int good = failure.isEmpty() ? items.size() : 0;
        int bad = items.size();
        while (bad - good > 1) {
            int middle = (good + bad) / 2;
            Optional<MergeCheckRunner.Failure> there = run(items.subList(0, middle));
            if (there.isEmpty()) {
                good = middle;
            } else {
                bad = middle;
                failure = there;
            }
        }
        return new Found(good, failure.orElse(null));
    }

    /** Each different check among them runs once, unless these very files have passed it. */
    private Optional<MergeCheckRunner.Failure> run(List<ResultStack.Item> items)
            throws IOException, InterruptedException {
        ResultStack.Item top = items.get(items.size() - 1);
        Set<List<?>> passed = new HashSet<>();
        for (ResultStack.Item item : items) {
            if (item.request().attempt().is(StateName.DONE)
                    && top.tree().equals(merger.treeOf(item.request().work().commit()))) {
                passed.add(kindOf(item.request().task().options()));
            }
        }
        for (ResultStack.Item item : items) {
            ResultToLand request = item.request();
            if (request.task().options().request().check() != null
                    && !request.options().skipCheck()
                    && passed.add(kindOf(request.task().options()))) {
                onRun.accept(items);
                Optional<MergeCheckRunner.Failure> failure = check.check(request, top.commit(), cancellation);
                if (failure.isPresent()) {
                    return failure;
                }
            }
        }
        return Optional.empty();
    }

    private static List<?> kindOf(TaskOptions options) {
        return Arrays.asList(
                options.request().setup(),
                options.request().check(),
                options.project(),
                options.profile(),
                options.network(),
                options.allow(),
                options.include(),
                options.request().on());
    }
}
