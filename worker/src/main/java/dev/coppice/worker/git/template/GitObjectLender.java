package dev.coppice.worker.git.template;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.objects.LfsLayerFiller;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.git.objects.PackLayer;
import dev.coppice.worker.git.objects.RepositoryLayers;
import dev.coppice.worker.git.objects.SandboxRefs;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Lends an attempt the git objects and Git LFS objects that it is given, as links into the {@link ObjectStore}. */
public final class GitObjectLender {
    private final ObjectStore store;
    private final Path objects;
    private int nextNumber;

    /** {@code objects} gets a numbered folder for each repository. It keeps what earlier turns were given, since the agent's own refs may lead there. */
    public GitObjectLender(ObjectStore store, Path objects) {
        this.store = store;
        this.objects = objects;
    }

    /** {@code alternate} is the object folder's path in the sandbox. */
    record Lent(Path alternate, RepositoryLayers.Loan loan) {}

    /** Call it for the repository itself first, then for its submodules. */
    Lent lend(SourceRepository source, SandboxRefs given) throws IOException {
        String number = Integer.toString(nextNumber);
        // A repository takes a number for each of its object folders. Existing submodules' alternates depend on that.
        for (int left = source.objectFolders().size(); left > 0; left--) {
            FileTrees.createPrivate(objects.resolve(Integer.toString(nextNumber++)));
        }
        return new Lent(SandboxPaths.OBJECTS.resolve(number), store.of(source).lend(given, objects.resolve(number)));
    }

    Mount mount() {
        return Mount.readOnly(objects, SandboxPaths.OBJECTS);
    }

    /** Returns the mount of the Git LFS folder, then those of single files. None if the repository has no such objects. */
    List<Mount> lendLargeFiles(
            SourceRepository source, LfsObjects largeFiles, List<PackLayer> stack, CommitSpecialFiles facts)
            throws IOException {
        if (!Files.isDirectory(largeFiles.objects())) {
            return List.of();
        }
        Files.createDirectories(PackLayer.largeFilesIn(objects));
        return new LfsLayerFiller(store, largeFiles, store.of(source)).fill(stack, facts.pointers());
    }

    TemplateDescription.Checkout checkout(String commit, List<PackLayer> stack, List<Mount> largeFiles) {
        return new TemplateDescription.Checkout(
                commit,
                objects.resolve("0"),
                stack.stream().map(PackLayer::name).toList(),
                largeFiles.stream().limit(1).toList());
    }
}
