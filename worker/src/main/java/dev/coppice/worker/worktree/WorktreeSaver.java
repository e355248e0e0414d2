package dev.coppice.worker.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.attempt.LastSavedWorktree;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.snapshot.GitFilterBypassScan;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.git.snapshot.SnapshotImporter;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Snapshots what the agent left in its worktree, and imports it to the attempt's branch. */
public final class WorktreeSaver {
    private static final long LARGEST_FILE_OVER_DISK = 1L << 20;
    private static final List<String> ACTIONS = List.of("snapshot", "salvage");
    private static final String WITHHOLD = "withhold-";

    private final TurnSpec spec;
    private final AttemptFolder folder;
    private final GitStepRunner git;
    private final Secrets secrets;

    public WorktreeSaver(TurnSpec spec, AttemptFolder folder, GitStepRunner git, Secrets secrets) {
        this.spec = spec;
        this.folder = folder;
        this.git = git;
        this.secrets = secrets;
    }

    /** Tries the agent's own history first. If git cannot read it or will not take it, the files alone are saved. */
    public SnapshotImportResult save(boolean overDisk) throws IOException, InterruptedException {
        Path record = folder.saved(spec.turn());
        Optional<SnapshotImportResult> recorded = Journal.read(record, SnapshotImportResult.class);
        if (recorded.isPresent()) {
            deleteScratch();
            return recorded.get();
        }
        String setupTree = Journal.read(folder.checkpoint(), LastSavedWorktree.class)
                .map(LastSavedWorktree::setupTree)
                .orElse(null);
        Map<String, String> variables = Map.of(
                "SETUP_TREE",
                requireNonNullElse(setupTree, ""),
                "LARGEST",
                overDisk ? Long.toString(LARGEST_FILE_OVER_DISK) : "",
                "SINCE",
                agentStart(),
                "BOX",
                folder.box().toString());
        List<Mount> mounts = List.of(Mount.readOnly(folder.box(), Path.of("/box")));
        SourceRepository source = SourceRepository.open(spec.repository().root(), secrets.userEnvironment());
        String failure = "";
        for (String action : ACTIONS) {
            StepResult result = git.run(action, Phase.SNAPSHOT, variables, mounts, Step.Stopper.NEVER);
            if (!result.succeeded()) {
                failure = result.error();
                continue;
            }
            try {
                SnapshotImportResult saved = importWithoutClearText(action, variables, source, setupTree);
                Journal.write(record, saved);
                deleteScratch();
                return saved;
            } catch (SnapshotImporter.Rejected e) {
                failure = String.valueOf(e.getMessage());
            }
        }
        throw new IOException(failure);
    }

    /** By the file system's clock, in seconds. The mark is gone only once the snapshot has run. */
    private String agentStart() throws IOException {
        long nanos = Files.exists(folder.unsavedMark())
                ? Files.getLastModifiedTime(folder.unsavedMark()).to(NANOSECONDS)
                : 0;
        return BigDecimal.valueOf(nanos, 9).toPlainString();
    }

    /** Only the host knows the user's filters, so a snapshot that has files in the clear goes back to be rewritten. */
    private SnapshotImportResult importWithoutClearText(
            String action, Map<String, String> variables, SourceRepository source, @Nullable String setupTree)
            throws IOException, InterruptedException {
        try {
            return importSnapshot(action, source, setupTree);
        } catch (GitFilterBypassScan.Found found) {
            String step = WITHHOLD + action;
            List<Mount> mounts = List.of(
                    Mount.readOnly(git.out(action), Path.of("/run/coppice/refused")),
                    Mount.readOnly(
                            Files.write(git.scratch(action).resolve("in-clear"), found.listing()),
                            Path.of("/run/coppice/in-clear")));
            StepResult result = git.runAs(step, "snapshot", Phase.SNAPSHOT, variables, mounts, Step.Stopper.NEVER);
            if (!result.succeeded()) {
                throw new IOException(found.getMessage() + ": " + result.error(), found);
            }
            return importSnapshot(step, source, setupTree);
        }
    }

    private void deleteScratch() throws IOException {
        for (String action : ACTIONS) {
            FileTrees.delete(git.scratch(action));
            FileTrees.delete(git.scratch(WITHHOLD + action));
        }
    }

    private SnapshotImportResult importSnapshot(String action, SourceRepository source, @Nullable String setupTree)
            throws IOException {
        Snapshot snapshot = Snapshot.read(git.out(action));
        Path quarantine = Files.createTempDirectory(git.scratch(action), "quarantine");
        SnapshotImporter importer = new SnapshotImporter(source, spec.repository());
        Optional<SavedWork> work = importer.importSnapshot(
                snapshot,
                folder.git().toRealPath().resolve("lfs/objects"),
                quarantine,
                new FileSecrets(spec, folder).toSearchFor(secrets.values(), source.git()));
        String kept = work.map(SavedWork::commit).orElse(spec.repository().start());
        Journal.write(folder.checkpoint(), new LastSavedWorktree(kept, snapshot.tree(), setupTree));
        List<String> warnings = new ArrayList<>(snapshot.warnings());
        warnings.addAll(importer.warnings());
        snapshot.aside()
                .forEach(commit ->
                        warnings.add("the agent left a stash, branch or detached commit behind, which is kept as "
                                + SnapshotImporter.asideRef(commit)));
        if (snapshot.stranded()) {
            Files.write(folder.strandedMark(), new byte[0]);
        }
        if (snapshot.offBranch() == null) {
            Files.deleteIfExists(folder.offBranchList());
        } else {
            Path copy = Files.copy(snapshot.offBranch(), git.scratch(action).resolve("off-branch"), REPLACE_EXISTING);
            Files.move(copy, folder.offBranchList(), ATOMIC_MOVE);
        }
        if (snapshot.stranded() || snapshot.offBranch() != null) {
            warnings.add("what is not on the branch stays in " + folder.describeWorkspace()
                    + " until you discard the attempt");
            if (Files.isDirectory(folder.bundles(), NOFOLLOW_LINKS)) {
                warnings.add(
                        "`git fetch` can take the work inside each submodule from its bundle in " + folder.bundles());
            }
        }
        Files.deleteIfExists(folder.unsavedMark());
        return new SnapshotImportResult(
                work.orElse(null),
                snapshot.aside(),
                warnings,
                snapshot.conflicts(),
                snapshot.unapplied(),
                snapshot.withheld());
    }
}
