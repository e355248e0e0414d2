package dev.coppice.worker.git.snapshot;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.DiffSize;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.RepositoryObjectImporter;
import dev.coppice.worker.git.ScratchObjectGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Imports a snapshot into the user's repository. It is checked in quarantine first, so a bad one leaves no trace. */
public final class SnapshotImporter {
    public static final long LARGEST_PACK = 2L << 30;

    private final SourceRepository source;
    private final RepositorySpec spec;
    private final AttemptBranch attemptBranch;
    private final List<String> warnings = new ArrayList<>();

    public SnapshotImporter(SourceRepository source, RepositorySpec spec) {
        this.source = source;
        this.spec = spec;
        this.attemptBranch = new AttemptBranch(source, spec);
    }

    /** The snapshot is at fault, as against the user's repository. */
    public static final class Rejected extends IOException {
        Rejected(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /**
     * Safe to repeat after a crash.
     *
     * @param largeFiles the real path of the sandbox's Git LFS objects, which may not exist
     * @param scratch an empty folder
     * @return empty when the attempt has no branch and its files equal the base's
     * @throws GitFilterBypassScan.Found before anything is stored
     */
    public Optional<SavedWork> importSnapshot(
            Snapshot snapshot, Path largeFiles, Path scratch, Map<String, String> secrets) throws IOException {
        String commit = snapshot.commit();
        if (commit.equals(spec.start()) && snapshot.aside().isEmpty()) {
            return spec.branchExists() ? Optional.of(moveBranch(commit)) : Optional.empty();
        }
        HostGit quarantine = ScratchObjectGit.of(source, scratch);
        NewObjects added = verify(quarantine, snapshot);
        new GitFilterBypassScan(source, quarantine, spec.base(), spec.start(), scratch)
                .requireNoneIn(added.commits(snapshot.tips()));
        List<String> objects = added.ids();
        DiffSize size = size(quarantine, commit);
        boolean unchanged = !spec.branchExists() && size.files() == 0;
        if (unchanged && snapshot.aside().isEmpty()) {
            return Optional.empty();
        }
        Redactor finder = new Redactor(secrets);
        if (Files.exists(largeFiles) && !objects.isEmpty()) {
            copyLargeFiles(LfsObjects.pointersAmong(quarantine, objects), largeFiles, finder);
        }
        Files.delete(SourceRepository.alternatesOf(scratch));
        if (!secrets.isEmpty()) {
            readAll(quarantine, finder);
        }
        String branch = new RepositoryObjectImporter(source).store(snapshot.pack(), objects, () -> {
            for (String aside : snapshot.aside()) {
                source.git().run("update-ref", asideRef(aside), aside);
            }
            return unchanged ? "" : attemptBranch.moveTo(commit);
        });
        return unchanged ? Optional.empty() : Optional.of(work(branch, commit, size, finder.found()));
    }

    /** Puts a commit that the repository has already on the attempt's branch. Safe to repeat. */
    private SavedWork moveBranch(String commit) throws IOException {
        return work(attemptBranch.moveTo(commit), commit, size(source.git(), commit), List.of());
    }

    /** Puts the commit that {@code commitTree} makes of a tree of the repository on the attempt's branch. */
    public SavedWork commit(Map<String, String> variables, String... commitTree) throws IOException {
        Path scratch = Files.createTempDirectory("coppice");
        try {
            HostGit quarantine = ScratchObjectGit.of(source, scratch).with(variables);
            String commit = quarantine.run(commitTree);
            DiffSize size = size(quarantine, commit);
            String branch = new RepositoryObjectImporter(source)
                    .copy(quarantine, List.of(commit), scratch, () -> attemptBranch.moveTo(commit));
            return work(branch, commit, size, List.of());
        } finally {
            FileTrees.delete(scratch);
        }
    }

    /** What {@link #importSnapshot} could not import. */
    public List<String> warnings() {
        return warnings;
    }

    /** Keeps a commit that the attempt's branch does not reach. */
    public static String asideRef(String commit) {
        return "refs/coppice/aside/" + commit.substring(0, 12);
    }

    /** Returns the objects that the snapshot adds to its start. */
    private NewObjects verify(HostGit quarantine, Snapshot snapshot) throws Rejected {
        try {
            if (Files.size(snapshot.pack()) > LARGEST_PACK) {
                throw new IOException("it packs to more than " + AmountFormat.size(LARGEST_PACK)
                        + "; keep large files out of git with .gitignore");
            }
            quarantine.run(
                    snapshot.pack(),
                    HostCommand::text,
                    "index-pack",
                    "--strict",
                    "--stdin",
                    "--max-input-size=" + LARGEST_PACK);
            List<String> connected = new ArrayList<>(
                    List.of("rev-list", "--objects", "--no-object-names", "--parents", "^" + spec.start()));
            snapshot.tips().forEach(tip -> connected.add(tip + "^{commit}"));
            NewObjects objects = NewObjects.parse(quarantine.run(connected.toArray(String[]::new)));
            if (!objects.reaches(snapshot.commit(), spec.start())) {
                throw new IOException("the result does not build on the base");
            }
            return objects;
        } catch (IOException e) {
            throw new Rejected(e);
        }
    }

    private void copyLargeFiles(List<LfsObjects.Pointer> pointers, Path folder, Redactor finder) throws IOException {
        int lost = LfsObjects.of(source, CheckoutSettings.of(source.git()))
                .copyMissing(pointers, folder, finder::accept)
                .size();
        if (lost > 0) {
            warnings.add("the contents of " + lost
                    + " of the branch's Git LFS files were missing or damaged in the sandbox");
        }
    }

    private static void readAll(HostGit quarantine, Redactor finder) throws IOException {
        quarantine.run(
                null,
                objects -> {
                    for (byte[] chunk = objects.readNBytes(1 << 16);
                            chunk.length > 0;
                            chunk = objects.readNBytes(1 << 16)) {
                        finder.accept(chunk);
                    }
                    return finder;
                },
                "cat-file",
                "--batch-all-objects",
                "--batch",
                "--unordered");
    }

    private DiffSize size(HostGit git, String commit) throws IOException {
        return DiffSize.of(git, spec.base(), commit);
    }

    private static SavedWork work(String branch, String commit, DiffSize size, List<String> leaked) {
        return new SavedWork(branch, commit, size.files(), size.added(), size.deleted(), leaked, List.of(), List.of());
    }
}
