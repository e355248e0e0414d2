package dev.coppice.worker.setup;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.checkout.GitInfoFiles;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Moves a ready-made copy of what setup made into a new worktree, which takes a few renames and no sandbox. */
public final class SpareSetupInstaller {
    private static final String STEP = "spare-setup";

    private final SetupCommandRunner command;
    private final SetupCacheKeyBuilder key;
    private final AttemptFolder folder;
    private final StepRunner steps;
    private final Caches caches;

    /** Of the entry whose spares would serve this turn. Null if none would, or if an earlier server began the setup. */
    private @Nullable String name;

    /** What is noted of the entry if git sees none of its files here. Null unless this server has taken a spare. */
    private @Nullable String invisibleHere;

    public SpareSetupInstaller(
            SetupCommandRunner command,
            SetupCacheKeyBuilder key,
            AttemptFolder folder,
            StepRunner steps,
            Caches caches) {
        this.command = command;
        this.key = key;
        this.folder = folder;
        this.steps = steps;
        this.caches = caches;
    }

    /** Empty if no spare is ready, or if only a copy in a sandbox gives the right result. */
    public Optional<StepResult> moveIn() throws IOException {
        return Files.exists(taken()) || take()
                ? Optional.of(steps.runInServer(STEP, command.heading(), this::merge))
                : Optional.empty();
    }

    private boolean take() throws IOException {
        // The host sees neither the files beneath an overlay, nor those that a sparse checkout leaves out.
        if (command.hasStarted()
                || folder.hasOverlay()
                || (command.inputs().isPresent() && Files.exists(template().resolve("sparse-checkout")))) {
            return false;
        }
        String found = key.of(command);
        Path entry = caches.spares().entry(found);
        if (Files.exists(entry) ? !fits(entry) : servesOneTask()) {
            return false;
        }
        name = found;
        String made = Long.toString(entry.toFile().lastModified());
        Files.createDirectories(steps.folderOf(STEP));
        if (!caches.spares().take(found, taken())) {
            return false;
        }
        invisibleHere = TextListHash.of(List.of(
                made,
                key.spec().repository().start(),
                OptionalHostFiles.text(template().resolve(GitInfoFiles.GLOBAL_EXCLUDES))));
        return true;
    }

    /** As for a merge without inputs: its entry will hardly be asked for again. */
    private boolean servesOneTask() throws IOException {
        TemplateDescription.Checkout shared = key.layout().template().shared();
        return command.inputs().isEmpty()
                && (shared == null
                        || !shared.commit().equals(key.spec().repository().start()));
    }

    /** What a setup wrote over a tracked file that it was not shown must be undone, and that needs git. */
    private boolean fits(Path entry) throws IOException {
        Optional<SetupInputs> inputs = command.inputs();
        Predicate<Path> replaceable = file -> {
            String path = folder.workspace().relativize(file).toString();
            return inputs.isEmpty()
                    || !file.startsWith(folder.workspace())
                    || inputs.get().entries().containsKey(path)
                    || key.spec().repository().include().contains(path);
        };
        return FolderMerge.fits(entry.resolve("files"), folder.box(), replaceable)
                && FolderMerge.fits(entry.resolve("git"), folder.git(), file -> true);
    }

    private String merge() throws IOException {
        for (Path part : FileTrees.children(taken().resolve("files"))) {
            FolderMerge.move(part, folder.box().resolve(part.getFileName()));
        }
        for (Path part : FileTrees.children(taken().resolve("git"))) {
            FolderMerge.move(part, folder.git().resolve(part.getFileName()));
        }
        return "Reused what this command made for an earlier attempt.";
    }

    /** Asks for spares for later attempts. Call it once setup has passed, in whatever way. */
    public void requestMore() {
        if (name != null) {
            caches.spares().request(name);
            caches.wake();
        }
    }

    /** Whether an earlier spare of the same entry has shown that git sees the same files with it as without. */
    public boolean isKnownInvisibleToGit() {
        return name != null && invisibleHere != null && caches.spares().isNoted(name, invisibleHere);
    }

    public void noteInvisibleToGit() {
        if (name != null && invisibleHere != null) {
            caches.spares().note(name, invisibleHere);
        }
    }

    private Path taken() {
        return steps.folderOf(STEP).resolve("spare");
    }

    private Path template() {
        return TemplateDescription.folderIn(key.layout().turnFiles());
    }
}
