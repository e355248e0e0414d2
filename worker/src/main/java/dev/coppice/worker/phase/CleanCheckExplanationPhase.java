package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.output.FilesOnlyAgentHad;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Explains a failure on a clean checkout. A setup that fails there counts as a failed check, since the work broke it. */
public record CleanCheckExplanationPhase(AttemptFolder agent, String command, StepRunner steps, GitStepRunner git)
        implements TurnPhase {
    private static final String STEP = "list-absent";

    @Override
    public Phase phase() {
        return Phase.CHECK;
    }

    @Override
    public PhaseResult run(TurnProgress progress) {
        return progress.proceed();
    }

    @Override
    public PhaseResult.Stop afterStop(PhaseResult.Stop stop) throws IOException, InterruptedException {
        Findings findings = stop.progress().findings();
        CheckResult check = findings.check();
        String reason = String.valueOf(stop.verdict().reason());
        Optional<StepResult> setup =
                steps.result(Phase.SETUP.label()).filter(result -> result.stopped() == null && !result.succeeded());
        if (setup.isPresent()) {
            check = new CheckResult(
                    false,
                    setup.get().exitCode(),
                    setup.get().output() + "\nCoppice: that was setup, which failed on a clean checkout of the branch");
            reason = "on a clean checkout of the branch, " + reason;
        }
        if (check == null) {
            return stop;
        }
        git.run(
                STEP,
                Phase.CHECK,
                Map.of(),
                List.of(Mount.readOnly(agent.box(), CopyAgentDependenciesPhase.AGENT)),
                Step.Stopper.NEVER);
        FilesOnlyAgentHad absent =
                FilesOnlyAgentHad.of(OptionalHostFiles.text(git.out(STEP).resolve("absent")));
        List<String> wanted = absent.askedFor(command, check.output());
        List<String> named = wanted.isEmpty() ? absent.paths() : wanted;
        String lacks = "the branch lacks " + TerminalText.firstFew(new ResultMasker(steps.secrets()).lines(named))
                + ", which the agent had";
        String note = named.isEmpty()
                ? ""
                : "\nCoppice: the check ran on a clean checkout, and " + lacks
                        + ". What it needs must be committed, or made by setup.";
        return stop.progress()
                .with(findings.withErrorLines(null)
                        .with(null, new CheckResult(false, check.exitCode(), check.output() + note)))
                .stop(Verdict.of(Ending.CHECK_FAILED, wanted.isEmpty() ? reason : reason + "; " + lacks));
    }
}
