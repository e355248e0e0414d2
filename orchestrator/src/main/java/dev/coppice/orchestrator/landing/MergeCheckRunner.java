package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.MissingSecretException;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a task's check, or the repository's hooks, on a commit that would land, in a fresh sandbox. Blocks. */
public record MergeCheckRunner(CommandRunner commands) {
    private static final String CHECK = "check";
    private static final String HOOK = "hook";

    /** Why a command did not pass, and the end of its output. */
    record Failure(String reason, @Nullable String output, int exitCode) {
        ReviewJson of(ResultToLand request, UserMessage advice) {
            return of(request, ReviewState.CHECK_FAILED, advice);
        }

        private ReviewJson of(ResultToLand request, ReviewState state, UserMessage advice) {
            return ReviewJson.failure(
                    state,
                    UserMessage.of(request.unchanged() + reason + "; ", advice),
                    request.target(),
                    List.of(),
                    output);
        }
    }

    Optional<Failure> check(ResultToLand request, String commit, LandingCancellation cancellation)
            throws IOException, InterruptedException {
        return run(
                        request,
                        commit,
                        new CommandRunner.Command(
                                CHECK,
                                requireNonNull(
                                        request.task().options().request().check())),
                        cancellation)
                .map(failure ->
                        new Failure("on the merged result, " + failure.reason(), failure.output(), failure.exitCode()));
    }

    /** Empty if the script passes, or there is none. */
    Optional<ReviewJson> hooks(
            ResultToLand request, String commit, Optional<String> script, LandingCancellation cancellation)
            throws IOException, InterruptedException {
        return script.isEmpty() || request.options().skipHooks()
                ? Optional.empty()
                : run(request, commit, new CommandRunner.Command(HOOK, script.get()), cancellation)
                        .map(failure -> failure.exitCode() == GitHookScriptBuilder.MESSAGE_REFUSED
                                ? failure.of(
                                        request,
                                        ReviewState.BLOCKED,
                                        UserMessage.of(
                                                "give another ",
                                                MessageTerms.COMMIT_MESSAGE,
                                                ", or accept ",
                                                MessageTerms.WITHOUT_HOOKS))
                                : failure.of(
                                        request, UserMessage.of("mend that, or accept ", MessageTerms.WITHOUT_HOOKS)));
    }

    private Optional<Failure> run(
            ResultToLand request, String commit, CommandRunner.Command command, LandingCancellation cancellation)
            throws IOException, InterruptedException {
        TurnResult result;
        try {
            result = commands.run(request.task(), request.attempt(), commit, command, cancellation);
        } catch (MissingSecretException e) {
            throw Refusal.unavailable(e.missing().reason());
        }
        cancellation.check();
        CheckResult check = result.findings().check();
        return result.verdict().ending() == Ending.DONE
                ? Optional.empty()
                : Optional.of(new Failure(
                        String.valueOf(result.verdict().reason()),
                        check == null ? result.findings().errorLines() : check.output(),
                        check == null ? -1 : check.exitCode()));
    }

    /** Ends what an earlier server left running. */
    void abandon(AttemptId id) throws IOException, InterruptedException {
        commands.abandon(id, CHECK);
        commands.abandon(id, HOOK);
    }
}
