package dev.coppice.worker.turn;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.worktree.SnapshotImportResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The attempts' folders on this machine: their logs, worktrees and sizes. Every method may block. */
public final class AttemptStorage {
    private final Path root;
    private final Caches caches;

    AttemptStorage(Path root, Caches caches) {
        this.root = root;
        this.caches = caches;
    }

    /** The pool of worktrees, the setup cache and the object store. */
    public Caches caches() {
        return caches;
    }

    /** Ends whatever runs under this id, and removes all of its files. */
    public void abandon(String id) throws IOException, InterruptedException {
        AttemptFolder folder = folder(id);
        if (Files.exists(folder.root())) {
            StepRunner.killAll(folder);
            folder.releaseObjects(caches.objects());
            caches.trash().add(folder.root());
        }
    }

    /** The commits that a turn saved beside its branch, such as stashes. */
    public List<String> aside(String id, int turn) throws IOException {
        return SnapshotImportResult.read(folder(id).saved(turn)).aside();
    }

    /** Whether a new turn would find the worktree, home and conversation of the last. */
    public boolean canContinue(String id) {
        return Files.exists(folder(id).checkpoint());
    }

    /** The agent's own stream is kept apart only where it differs from the readable log. */
    public Path log(String id, boolean raw) {
        AttemptFolder folder = folder(id);
        return raw && StepLogWriter.length(folder.rawLog()) > 0 ? folder.rawLog() : folder.log();
    }

    /** Where a log is written, whether or not it has anything in it. */
    public Path logFile(String id, boolean raw) {
        return raw ? folder(id).rawLog() : folder(id).log();
    }

    /** Whether the worktree is the only copy of some of the agent's work. */
    public boolean holdsUnsavedWork(String id) {
        return Files.exists(folder(id).unsavedMark()) || folder(id).holdsWorkOffTheBranch();
    }

    /** Walks the attempt's whole folder, but for its links to shared git objects, which the store counts once. */
    public long bytes(String id) throws IOException {
        return bytes(List.of(id)).getOrDefault(id, 0L);
    }

    /** Far quicker than asking for one at a time. */
    public Map<String, Long> bytes(List<String> ids) throws IOException {
        Map<Path, String> owners = new HashMap<>();
        Map<String, Long> sizes = new HashMap<>();
        for (String id : ids) {
            FileTrees.children(folder(id).root()).forEach(part -> owners.put(part, id));
            owners.remove(folder(id).objects());
            owners.remove(folder(id).cleanCheckout().root());
            sizes.put(
                    id,
                    FileTrees.children(folder(id).objects()).stream()
                            .mapToLong(caches.objects()::ownBytes)
                            .sum());
        }
        DiskUse.bytes(List.copyOf(owners.keySet()))
                .forEach((part, bytes) -> sizes.merge(owners.get(part), bytes, Long::sum));
        return sizes;
    }

    public long freeBytes() {
        return root.toFile().getUsableSpace();
    }

    /** Moves all but an ended attempt's logs to the trash, which is quick. */
    public void release(String id) throws IOException {
        AttemptFolder folder = folder(id);

        folder.releaseObjects(caches.objects());
        for (Path part : FileTrees.children(folder.root())) {
            if (!part.equals(folder.log()) && !part.equals(folder.rawLog())) {
                caches.trash().add(part);
            }
        }
    }

    AttemptFolder folder(String id) {
        return new AttemptFolder(root.resolve(id));
    }
}
