package dev.coppice.worker.turn;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.layout.SandboxLayoutBuilder;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.phase.CleanCheckPhase;
import dev.coppice.worker.phase.PhaseRunner;
import dev.coppice.worker.phase.TurnPhase;
import dev.coppice.worker.phase.TurnProgress;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Runs a turn's check as a command of its own, in a folder inside the attempt's. It shares the turn's log and proxy. */
record CleanCheckRunner(
        TurnSpec spec,
        AttemptFolder folder,
        SandboxHostPrograms machine,
        Secrets secrets,
        Caches caches,
        StepRunner steps,
        Step.Stopper stop)
        implements CleanCheckPhase.Checker {

    @Override
    public TurnResult check(SavedWork work) throws IOException, InterruptedException {
        Path record = folder.turn(spec.turn()).resolve("check.json");
        Optional<TurnResult> recorded = Journal.read(record, TurnResult.class);
        TurnResult result =
                recorded.isPresent() ? recorded.get() : new ResultMasker(steps.secrets()).mask(run(spec.at(work)));
        Journal.write(record, result);
        discard();
        steps.addTime(requireNonNullElse(result.stepTime(), Duration.ZERO));
        return result;
    }

    private TurnResult run(TurnSpec at) throws IOException, InterruptedException {
        AttemptFolder clean = folder.cleanCheckout();
        // Until its worktree is ready it has run only git, or it is an earlier turn's.
        if (clean.readPreparedWorktree(at.turn()).isEmpty()) {
            discard();
            Optional<Verdict> stopped = stop.check();
            if (stopped.isPresent()) {
                return TurnProgress.start(at).toResult(stopped.get());
            }
            steps.announce(Phase.CHECK);
            FileTrees.createPrivate(clean.turn(at.turn()));
        }
        SandboxLayout layout = Journal.once(
                clean.layout(at.turn()),
                SandboxLayout.class,
                () -> new SandboxLayoutBuilder(at, clean, machine, secrets)
                        .build(
                                SourceRepository.open(at.repository().root(), secrets.userEnvironment()),
                                caches.objects()));
        StepRunner own = steps.within(Phase.CHECK, at, clean);
        List<TurnPhase> phases =
                new TurnPhases(at, clean, machine, layout, secrets, caches, own, stop).forCleanCheck(folder);
        return PhaseRunner.run(phases, TurnProgress.start(at), clean).withStepTime(own.timeUsed());
    }

    private void discard() throws IOException, InterruptedException {
        AttemptFolder clean = folder.cleanCheckout();
        if (Files.exists(clean.root())) {
            StepRunner.killAll(clean);
            clean.releaseObjects(caches.objects());
            caches.trash().add(clean.root());
        }
    }
}
