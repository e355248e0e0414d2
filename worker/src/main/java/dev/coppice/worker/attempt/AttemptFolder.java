package dev.coppice.worker.attempt;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * The layout of one attempt's folder. Sandboxes can write only below {@link #box()}.
 *
 * @param owner has the logs and the socket: the root itself, or for a clean checkout, its attempt's
 */
public record AttemptFolder(Path root, Path owner) {
    public AttemptFolder(Path root) {
        this(root, root);
    }

    public Path log() {
        return owner.resolve("log");
    }

    public Path rawLog() {
        return owner.resolve("raw");
    }

    /** Where a turn's check runs. It lasts only as long as that. */
    public AttemptFolder cleanCheckout() {
        return new AttemptFolder(root.resolve("clean"), owner);
    }

    /** The journal of one turn. */
    public Path turn(int number) {
        return root.resolve("turn-" + number);
    }

    public Path spec(int turn) {
        return turn(turn).resolve("spec.json");
    }

    public Path layout(int turn) {
        return turn(turn).resolve("layout.json");
    }

    /** Holds a {@link WorktreeReadyMarker}. */
    public Path preparedWorktree(int turn) {
        return turn(turn).resolve("worktree.json");
    }

    public Optional<WorktreeReadyMarker> readPreparedWorktree(int turn) throws IOException {
        return Journal.read(preparedWorktree(turn), WorktreeReadyMarker.class);
    }

    /** The worktree, if this turn created it and no agent has started in it yet. */
    public Optional<WorktreeReadyMarker> unusedWorktree(int turn) throws IOException {
        return readPreparedWorktree(turn).filter(prepared -> prepared.created() && !mayHoldAgentWork(turn));
    }

    /** What the turn's snapshot brought to the branch. */
    public Path saved(int turn) {
        return turn(turn).resolve("saved.json");
    }

    /** The turn's prompt, scripts and settings, which its sandboxes see as {@link SandboxPaths#TURN_FILES}. */
    public Path turnFiles(int turn) {
        return turn(turn).resolve(SandboxPaths.TURN_FILES.getFileName());
    }

    /** Holds an object folder for the repository and for each submodule, with links into the object store. */
    public Path objects() {
        return root.resolve("objects");
    }

    /** Also drops from the store what was there for this attempt alone. */
    public void releaseObjects(ObjectStore store) throws IOException {
        for (Path folder : FileTrees.children(objects())) {
            store.release(folder);
        }
        if (Files.exists(cleanCheckout().root())) {
            cleanCheckout().releaseObjects(store);
        }
    }

    /** What the gateway and proxy saw of one turn. */
    public Path traffic(int turn) {
        return turn(turn).resolve("traffic.json");
    }

    /** The bills of one turn's model calls. */
    public Path ledger(int turn) {
        return turn(turn).resolve("ledger.jsonl");
    }

    /** Unpacked root file systems, which all attempts read. */
    public Path images() {
        return owner.resolveSibling("images");
    }

    /** Certificates for the user's registries, which all attempts share. */
    public Path certificates() {
        return owner.resolveSibling("certificates");
    }

    public Path socket() {
        return owner.resolve("net/socket");
    }

    /** The sandboxes' writable folders. They are kept while the attempt can be continued. */
    public Path box() {
        return root.resolve("box");
    }

    public Path workspace() {
        return box().resolve("workspace");
    }

    /** Exists if {@link #workspace()} is only the upper layer of the worktree. */
    public Path overlay() {
        return box().resolve("overlay");
    }

    public boolean hasOverlay() {
        return Files.exists(overlay());
    }

    /** The worktree's path, for messages. */
    public String describeWorkspace() {
        return workspace() + (hasOverlay() ? " (an overlay's upper layer, so only the files that differ)" : "");
    }

    /** What the agent did inside submodules, as git bundles. */
    public Path bundles() {
        return git().resolve("bundles");
    }

    public Path git() {
        return box().resolve("git");
    }

    /** A guess from the size of git's index. */
    public long filesInIndex() {
        return git().resolve("index").toFile().length() / 80;
    }

    public Path home() {
        return box().resolve("home");
    }

    public Path tmp() {
        return box().resolve("tmp");
    }

    /** Stands for the checkout's parent folder, where that is not in the home. */
    public Path beside() {
        return box().resolve("beside");
    }

    /** The services' logs and reports. */
    public Path services() {
        return box().resolve("services");
    }

    /** Holds the {@code workspace} and {@code git} of a setup that sees only its inputs. */
    public Path setupInputs() {
        return box().resolve("inputs");
    }

    /** Holds the worktree's path in the sandbox. Files that tools made name it, so it stays the same for all turns. */
    public Path worktreePath() {
        return box().resolve("path.json");
    }

    public Path layers() {
        return box().resolve("layers");
    }

    /** Holds a {@link LastSavedWorktree} once setup has passed. */
    public Path checkpoint() {
        return box().resolve("checkpoint.json");
    }

    /** Exists from when an agent starts until its work is on the branch. */
    public Path unsavedMark() {
        return box().resolve("unsaved");
    }

    /** Whether this turn's agent has started, or an earlier one's work is unsaved. It reads no record, since a power cut can empty those. */
    public boolean mayHoldAgentWork(int turn) {
        return Files.exists(unsavedMark()) || new SupervisedProcess(turn(turn).resolve(Phase.AGENT.label())).claimed();
    }

    /** Creates {@link #unsavedMark()}, then waits for the file system's clock to tick, so that all later writes are newer. */
    public void markUnsaved() throws IOException {
        FileTime marked = Files.getLastModifiedTime(Files.write(unsavedMark(), new byte[0]));
        Path probe = box().resolve("clock");
        while (Files.getLastModifiedTime(Files.write(probe, new byte[1])).equals(marked)) {
            LockSupport.parkNanos(500_000);
        }
        Files.delete(probe);
    }

    /** Lists the places with work that a reply may yet bring to the branch. Each snapshot looks at them again. */
    public Path offBranchList() {
        return box().resolve("off-branch");
    }

    public boolean holdsWorkOffTheBranch() {
        return Files.exists(strandedMark()) || Files.exists(offBranchList());
    }

    /** Exists once the worktree holds work that no branch can take, such as changes inside a submodule. */
    public Path strandedMark() {
        return box().resolve("stranded");
    }

    public Path homeLayout() {
        return box().resolve("home.json");
    }
}
