package dev.coppice.orchestrator.evidence;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.MissingSecretException;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.CheckRuns;
import dev.coppice.orchestrator.task.CheckRuns.Planned;
import dev.coppice.orchestrator.task.CheckRuns.Result;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a task's check on one mixed tree. Blocks. */
final class MixedTreeChecker {
    static final String NAME = "recheck";

    /** With no setup, the base has only what one attempt happened to install. */
    private static final Pattern LACKS_PACKAGE =
            Pattern.compile("Cannot find (module|package) '[^./]|ModuleNotFoundError|: (command )?not found");

    private static final int LONGEST_OUTPUT = 3000;

    private final TaskStore store;
    private final CommandRunner commands;
    private final Set<String> basesInUse = ConcurrentHashMap.newKeySet();

    MixedTreeChecker(TaskStore store, CommandRunner commands) {
        this.store = store;
        this.commands = commands;
    }

    /** Returns the task's runs with one more result. */
    CheckRuns next(Task task, ScratchMerger merger, TurnObserver observer) throws InterruptedException {
        CheckRuns runs = task.evidence().runs();
        Planned planned = runs.next().orElseThrow();
        String tree = planned.mix().tree();
        boolean isBase = runs.planned()
                .anyMatch(other -> other.mix().kind() == CheckRunKind.BASE
                        && other.mix().tree().equals(tree));
        return runs.with(
                tree,
                isBase
                        ? onBase(task, planned, merger, observer)
                        : run(task, planned, runs.results().get(tree), merger, observer));
    }

    /** Tasks on one base share its result, also when they ask at once. */
    private Result onBase(Task task, Planned planned, ScratchMerger merger, TurnObserver observer)
            throws InterruptedException {
        TaskOptions options = task.options();
        String tree = planned.mix().tree();
        String key = TextListHash.of(Arrays.asList(
                task.source().repo(),
                tree,
                options.request().setup(),
                options.request().check(),
                options.project(),
                options.profile(),
                options.network(),
                options.allow(),
                options.include(),
                new TreeMap<>(options.userVariables()),
                options.request().on()));
        while (!basesInUse.add(key)) {
            if (observer.stopRequest().isPresent()) {
                return unknown("it was stopped");
            }
            Thread.sleep(100);
        }
        try {
            Result known = store.read(
                            tables -> tables.evidence().base(key, store.now().toInstant()))
                    .orElse(null);
            if (known != null && task.evidence().runs().with(tree, known).isSettled(tree)) {
                return known;
            }
            Result result = run(task, planned, known, merger, observer);
            if (options.request().setup() == null
                    && result.outcome() == CheckRunOutcome.FAILED
                    && LACKS_PACKAGE.matcher(String.valueOf(result.output())).find()) {
                return new Result(
                        CheckRunOutcome.UNKNOWN,
                        1,
                        "it lacked a package, and there is no setup to install that",
                        result.output());
            }
            if (result.outcome() != CheckRunOutcome.UNKNOWN) {
                store.apply(transaction -> transaction.tables().evidence().saveBase(key, result, transaction.now()));
            }
            return result;
        } finally {
            basesInUse.remove(key);
        }
    }

    /** {@code first} is the failure that this run is to confirm, if any. */
    private Result run(Task task, Planned planned, @Nullable Result first, ScratchMerger merger, TurnObserver observer)
            throws InterruptedException {
        TurnResult ran;
        try {
            Attempt attempt =
                    task.attempt(new AttemptId(task.id(), planned.subject().attempt()));
            ran = commands.run(
                    task,
                    attempt,
                    commit(task, planned, merger),
                    new CommandRunner.Command(
                            NAME, requireNonNull(task.options().request().check()), true),
                    observer);
        } catch (MissingSecretException e) {
            return unknown(e.missing().reason());
        } catch (IOException | Refusal e) {
            return unknown(ExceptionExplainer.explain(e));
        }
        CheckResult check = ran.findings().check();
        if (check == null || ran.verdict().ending() == Ending.FAILED) {
            return new Result(
                    CheckRunOutcome.UNKNOWN,
                    1,
                    ran.verdict().reason(),
                    end(check == null ? ran.findings().errorLines() : check.output()));
        }
        if (first == null) {
            return new Result(
                    check.passed() ? CheckRunOutcome.PASSED : CheckRunOutcome.FAILED, 1, null, end(check.output()));
        }
        return check.passed()
                ? new Result(CheckRunOutcome.FLAKY, 2, "it failed once, and then passed", first.output())
                : new Result(CheckRunOutcome.FAILED, 2, "it failed twice", end(check.output()));
    }

    /** The merger holds a mixed commit in the repository until it is closed. */
    private static String commit(Task task, Planned planned, ScratchMerger merger) throws IOException {
        String base = planned.subject().base();
        CheckRuns.Mix mix = planned.mix();
        if (mix.tree().equals(merger.treeOf(base))) {
            return base;
        }
        String commit = merger.scratchCommit(
                new TreeMixer(merger, task).mix(mix.code(), mix.tests()).tree(), List.of(base));
        merger.keep(commit, List.of(base, mix.code(), mix.tests()));
        return commit;
    }

    private static Result unknown(String why) {
        return new Result(CheckRunOutcome.UNKNOWN, 0, TerminalText.line(why, 300), null);
    }

    private static @Nullable String end(@Nullable String output) {
        return output == null || output.length() <= LONGEST_OUTPUT
                ? output
                : "…"
                        + output.substring(output.offsetByCodePoints(
                                output.length(), -Math.min(LONGEST_OUTPUT, output.codePointCount(0, output.length()))));
    }
}
