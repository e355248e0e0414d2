package dev.coppice.worker.run;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.files.Journal;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.process.Launch;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.Work;
import dev.coppice.worker.workspace.Importer;
import dev.coppice.worker.workspace.PrivateRepository;
import dev.coppice.worker.workspace.Snapshot;
import dev.coppice.worker.workspace.SourceRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes an attempt's worktree, and turns what the agent left in it into a branch. */
final class Worktree {
    private static final long LARGEST_FILE_OVER_DISK = 1L << 20;
    private static final List<String> WAYS_TO_SAVE = List.of("snapshot", "salvage");

    private final AttemptSpec spec;
    private final AttemptFolder folder;
    private final Path journal;
    private final Sandboxes sandboxes;
    private final StepRunner steps;

    Worktree(AttemptSpec spec, AttemptFolder folder, Sandboxes sandboxes, StepRunner steps) {
        this.spec = spec;
        this.folder = folder;
        this.journal = folder.turn(spec.turn());
        this.sandboxes = sandboxes;
        this.steps = steps;
    }

    /** What a snapshot came to. No work means no changes. */
    record Saved(@Nullable Work work, List<String> warnings) {}

    StepResult create(Step.Stopper stop) throws IOException, InterruptedException {
        StepResult result = git("create", Phase.PREPARE, Map.of(), stop);
        if (result.succeeded() && !steps.hasStarted("setup") && !steps.hasStarted("agent")) {
            PrivateRepository.copyIncluded(spec.repository(), folder.workspace());
        }
        return result;
    }

    StepResult restore(Checkpoint checkpoint) throws IOException, InterruptedException {
        return git(
                "restore",
                Phase.PREPARE,
                Map.of("KEPT_COMMIT", checkpoint.commit(), "KEPT_TREE", checkpoint.tree()),
                Worktree::never);
    }

    /** Notes the files as setup left them, so that they do not pass for the agent's work. */
    Checkpoint markReady() throws IOException, InterruptedException {
        String start = spec.repository().start();
        boolean marked = spec.setup() != null
                && git("mark", Phase.SETUP, Map.of(), Worktree::never).succeeded();
        Path tree = out(marked ? "mark" : "create").resolve("tree");
        String setupTree = Files.exists(tree) ? Snapshot.objectId(tree) : null;
        Checkpoint checkpoint = new Checkpoint(start, requireNonNullElse(setupTree, start), setupTree);
        if (!Files.exists(folder.checkpoint())) {
            Journal.write(folder.checkpoint(), checkpoint);
        }
        return checkpoint;
    }

    /** Tries the agent's own history first. If git cannot read it or will not take it, the files alone are saved. */
    Saved save(Checkpoint ready, boolean overDisk, Secrets secrets) throws IOException, InterruptedException {
        Path record = journal.resolve("saved.json");
        Optional<Saved> recorded = Journal.read(record, Saved.class);
        if (recorded.isPresent()) {
            deleteScratch();
            return recorded.get();
        }
        Map<String, String> variables = Map.of(
                "SETUP_TREE",
                requireNonNullElse(ready.setupTree(), ""),
                "LARGEST",
                overDisk ? Long.toString(LARGEST_FILE_OVER_DISK) : "");
        SourceRepository source = SourceRepository.open(spec.repository().root(), secrets.userEnvironment());
        String failure = "";
        for (String action : WAYS_TO_SAVE) {
            StepResult result = git(action, Phase.SNAPSHOT, variables, Worktree::never);
            if (!result.succeeded()) {
                failure = result.stopped() == null
                        ? result.lastLine()
                        : String.valueOf(result.stopped().reason());
                continue;
            }
            try {
                Saved saved = land(action, source, ready, secrets);
                Journal.write(record, saved);
                deleteScratch();
                return saved;
            } catch (Importer.Rejected e) {
                failure = String.valueOf(e.getMessage());
            }
        }
        throw new IOException(failure);
    }

    private void deleteScratch() throws IOException {
        for (String action : WAYS_TO_SAVE) {
            Trees.delete(scratch(action));
        }
    }

    private Saved land(String action, SourceRepository source, Checkpoint ready, Secrets secrets) throws IOException {
        Snapshot snapshot = Snapshot.read(out(action));
        Path quarantine = Files.createTempDirectory(scratch(action), "quarantine");
        Optional<Work> work = new Importer(source, spec.repository()).land(snapshot, quarantine, secrets.values());
        String kept = work.map(Work::commit).orElse(spec.repository().start());
        Journal.write(folder.checkpoint(), new Checkpoint(kept, snapshot.tree(), ready.setupTree()));
        List<String> warnings = new ArrayList<>(snapshot.warnings());
        snapshot.aside()
                .forEach(commit -> warnings.add("the agent left a stash or another branch behind, which is kept as "
                        + Importer.asideRef(commit)));
        if (snapshot.stranded()) {
            Files.write(folder.strandedMark(), new byte[0]);
            warnings.add("what is not on the branch stays in " + folder.workspace() + " until you discard the attempt");
        }
        Files.deleteIfExists(folder.unsavedMark());
        return new Saved(work.orElse(null), warnings);
    }

    private StepResult git(String action, Phase phase, Map<String, String> variables, Step.Stopper stop)
            throws IOException, InterruptedException {
        Journal.Source<Launch> launch = () -> {
            if (action.equals("create")) {
                // A first try may have been cut short.
                Trees.forceFolder(folder.box(), Trees.clear(folder.box(), folder.git()));
                Trees.forceFolder(folder.box(), Trees.clear(folder.box(), folder.workspace()));
            }
            return sandboxes.git(action, variables, scratch(action));
        };
        return steps.run(new Step(action, phase, null, StreamFormat.TEXT, null, launch, stop));
    }

    private Path scratch(String action) {
        return journal.resolve(action).resolve("scratch");
    }

    private Path out(String action) {
        return scratch(action).resolve("out");
    }

    private static Optional<Verdict> never(Duration silence) {
        return Optional.empty();
    }
}
