package dev.coppice.worker.machine;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Starts empty sandboxes, to find out whether this machine can run one, and mount overlays in it. Blocks. */
public record SandboxProbe(SandboxHostPrograms machine) {
    private static final Duration LIMIT = Duration.ofSeconds(60);

    public void verify() throws IOException {
        Optional<SandboxProblem> tooOld = MinimumVersions.bubblewrapProblem(machine.bubblewrap())
                .or(() -> MinimumVersions.gitProblem(machine.git()));
        if (tooOld.isPresent()) {
            throw new SandboxUnavailable(tooOld.get());
        }
        Optional<String> failure = probe(List.of());
        if (failure.isPresent()) {
            throw new SandboxUnavailable(BubblewrapErrorExplainer.of(failure.get(), machine.bubblewrap()));
        }
    }

    /** Whether these overlays can be mounted, which depends on bubblewrap, the kernel and both file systems. */
    public boolean canMount(List<Mount> overlays) throws IOException {
        return probe(overlays).isEmpty();
    }

    /** Whether an overlay can be mounted whose layers lie in this folder. */
    public boolean canOverlayIn(Path folder) throws IOException {
        Path scratch = Files.createTempDirectory(folder, "probe-");
        try {
            for (String part : List.of("lower", "upper", "work")) {
                Files.createDirectory(scratch.resolve(part));
            }
            return canMount(List.of(Mount.overlay(scratch, scratch.resolve("lower"))));
        } finally {
            FileTrees.delete(scratch);
        }
    }

    private Optional<String> probe(List<Mount> more) throws IOException {
        HostCommand.Result<String> result = new UnsupervisedSandbox(machine).runBash(more, List.of("-c", ":"), LIMIT);
        return result.succeeded() ? Optional.empty() : Optional.of(result.errors());
    }
}
