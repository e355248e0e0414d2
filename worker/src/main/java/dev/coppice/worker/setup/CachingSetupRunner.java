package dev.coppice.worker.setup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.SetupCache;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Copies what the same setup command made for another attempt, or else runs it and caches the result. */
public record CachingSetupRunner(
        SetupCommandRunner command,
        SetupCacheKeyBuilder key,
        AttemptFolder folder,
        GitStepRunner git,
        SetupCache store,
        Step.Stopper stop) {
    private static final String KEEP = "keep-setup";
    private static final Path KEPT = Path.of("/run/coppice/kept");

    public StepResult run() throws IOException, InterruptedException {
        if (command.hasStarted(SetupCommandRunner.RUN)) {
            return command.run();
        }
        // A step that has started is only followed, so it needs no cache entry.
        return command.hasStarted(SetupCommandRunner.REUSE) ? reuse(folder.box()) : reuseOrRun(key.of(command));
    }

    private StepResult reuseOrRun(String name) throws IOException, InterruptedException {
        SetupCache.Claim claim = store.claim(name);
        if (claim instanceof SetupCache.Claim.Wait wait) {
            Optional<Verdict> stopped = command.await(wait.done());
            if (stopped.isPresent()) {
                return StepResult.stoppedEarly(stopped.get());
            }
            claim = store.claim(name);
        }
        if (claim instanceof SetupCache.Claim.Reuse found) {
            try {
                return reuse(found.entry());
            } finally {
                store.doneReading(found.entry());
            }
        }
        // If the first attempt left nothing to copy, those that waited all run setup at once.
        return claim instanceof SetupCache.Claim.Make ? command.apply(runAndCache(name)) : command.run();
    }

    private StepResult reuse(Path entry) throws IOException, InterruptedException {
        StepResult result = command.run(
                SetupCommandRunner.REUSE,
                null,
                () -> git.launch(
                        SetupCommandRunner.REUSE,
                        command.withInputs(
                                Mount.readOnly(entry, KEPT), Mount.writable(folder.box(), SetupCommandRunner.BOX))));
        return result.succeeded() || result.stopped() != null ? result : command.run();
    }

    private StepResult runAndCache(String name) throws IOException, InterruptedException {
        try {
            StepResult result = command.runOnly();
            Path kept = git.out(KEEP).resolve("kept");
            List<Mount> mounts = command.withInputs(Mount.readOnly(folder.box(), SetupCommandRunner.BOX));
            if (result.succeeded()
                    && !deletedGivenFiles()
                    && git.run(KEEP, Phase.SETUP, Map.of("SINCE", FileTrees.timeOf(command.startMark())), mounts, stop)
                            .succeeded()
                    && Files.isDirectory(kept, NOFOLLOW_LINKS)) {
                store.put(name, kept);
            }
            store.discard(git.scratch(KEEP));
            return result;
        } finally {
            store.doneMaking(name);
        }
    }

    /** A copy only adds files, so it could not repeat that. */
    private boolean deletedGivenFiles() {
        return Stream.concat(
                        key.layout().homeBefore().stamps().keySet().stream().map(folder.home()::resolve),
                        key.spec().repository().include().stream().map(folder.workspace()::resolve))
                .anyMatch(file -> !Files.exists(file, NOFOLLOW_LINKS));
    }
}
