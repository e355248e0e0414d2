package dev.coppice.worker.git.mirror;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.RepositoryFileWriter;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.checkout.GitInfoFiles;
import dev.coppice.worker.git.checkout.SandboxGitSettings;
import dev.coppice.worker.git.objects.LfsLayerFiller;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.git.objects.PackLayer;
import dev.coppice.worker.git.objects.RepositoryLayers;
import dev.coppice.worker.git.objects.SandboxRefs;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A bare repository that replaces the user's during one job on a worker. It has the refs that the job was
 * given, and its objects are layers of the {@link ObjectStore}, so only what the store lacks is fetched.
 */
public final class Mirror {
    private static final int MOST_HAVES = 50_000;

    private final Path root;
    private final MirrorManifest manifest;
    private final ObjectStore store;
    private final HostGit git;

    /** Brings objects from the other machine into a file. */
    public interface Fetcher {
        void pack(int part, List<String> haves, Path file) throws IOException, InterruptedException;

        void largeFile(String id, Path file) throws IOException, InterruptedException;
    }

    public Mirror(Path root, MirrorManifest manifest, ObjectStore store, Map<String, String> environment) {
        this.root = root;
        this.manifest = manifest;
        this.store = store;
        this.git = HostGit.in(root, environment).offline();
    }

    /** Makes the mirror afresh. Returns the same turn, with this mirror as its repository. */
    public RepositorySpec create(RepositorySpec original, Path scratch, Fetcher fetcher)
            throws IOException, InterruptedException {
        delete();
        FileTrees.createPrivate(root);
        RepositorySpec spec = specOnMirror(original);
        for (String name : GitInfoFiles.NAMES) {
            write(root.resolve("info").resolve(name), manifest.files().getOrDefault(name, ""));
        }
        for (int index = 0; index < manifest.parts().size(); index++) {
            MirrorManifest.Part part = manifest.parts().get(index);
            SourceRepository repository = makeRepository(part, original.root());
            if (index == 0) {
                fetchLargeFiles(repository, scratch.resolve("in.large"), fetcher);
            }
            SandboxRefs given =
                    index == 0 ? SandboxRefs.of(repository, spec) : SandboxRefs.of(repository, part.commits(), spec);
            fetchObjects(index, repository, given, scratch.resolve("in.pack"), fetcher);
        }
        if (spec.branchExists()) {
            git.run("update-ref", SandboxRefs.HEADS + spec.branch(), spec.start());
        }
        return spec;
    }

    private RepositorySpec specOnMirror(RepositorySpec spec) {
        // The mirror has no ref that the turn was not given.
        List<String> refs = new ArrayList<>(List.of("refs"));
        refs.addAll(manifest.parts().get(0).commits());
        return new RepositorySpec(
                root,
                spec.base(),
                spec.baseBranch(),
                spec.start(),
                spec.branch(),
                spec.branchExists(),
                spec.message(),
                spec.author(),
                List.of(),
                refs);
    }

    private SourceRepository makeRepository(MirrorManifest.Part part, Path original) throws IOException {
        Path folder = FileTrees.forceFolder(root, root.resolve(part.folder()).normalize());
        RepositoryFileWriter.createBare(folder, part.objectFormat());
        write(folder.resolve(SourceRepository.MIRROR_OF), original + "\n" + part.folder());
        Files.writeString(
                folder.resolve("config"),
                manifest.settings().asConfig() + GitInfoFiles.globalConfig(Path.of("info"))
                        + "[include]\n\tpath = info/" + SandboxGitSettings.FILE + "\n",
                StandardOpenOption.APPEND);
        if (!part.shallow().isEmpty()) {
            write(folder.resolve("shallow"), part.shallow());
        }
        write(folder.resolve("packed-refs"), RepositoryFileWriter.packedRefs(part.namedRefs()));
        for (Map.Entry<String, String> ref : part.symbolic().entrySet()) {
            write(FileTrees.clear(folder, folder.resolve(ref.getKey())), "ref: " + ref.getValue() + "\n");
        }
        return SourceRepository.open(git.at(folder));
    }

    private void fetchObjects(int index, SourceRepository repository, SandboxRefs given, Path pack, Fetcher fetcher)
            throws IOException, InterruptedException {
        RepositoryLayers layers = store.of(repository);
        Path objects = repository.gitFolder().resolve("objects");
        if (layers.lendIfReady(given, objects).isPresent()) {
            return;
        }
        synchronized (layers.lock()) {
            if (layers.lendIfReady(given, objects).isPresent()) {
                return;
            }
            Set<String> haves = layers.lendEverything(objects);
            // Of a partial clone, having a commit does not mean having its files.
            if (repository.mayBePartial() || !haves.containsAll(given.all())) {
                fetcher.pack(index, haves.stream().limit(MOST_HAVES).toList(), pack);
                repository.git().run(pack, HostCommand::text, "index-pack", "--stdin");
                Files.delete(pack);
            }
            Path needed = objects.resolveSibling("needed");
            layers.lend(given, needed);
            store.release(objects);
            Files.move(needed, objects);
        }
    }

    private void fetchLargeFiles(SourceRepository repository, Path file, Fetcher fetcher)
            throws IOException, InterruptedException {
        List<Path> kept = store.of(repository).largeFileFolders();
        for (LfsObjects.Pointer pointer : manifest.largeFiles()) {
            if (!LfsLayerFiller.link(pointer, kept, PackLayer.largeFilesIn(root))) {
                fetcher.largeFile(pointer.id(), file);
                Files.move(file, FileTrees.clear(root, largeFile(pointer)));
            }
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    /** Packs what a turn added, and keeps it under {@code name}. Returns the Git LFS objects that belong to it. */
    public List<LfsObjects.Pointer> packResult(String name, String start, List<String> tips, Path file)
            throws IOException {
        git.run("update-ref", "refs/coppice/results/" + name, tips.get(0));
        git.pack(tips, List.of(start), file);
        if (!Files.exists(root.resolve("lfs"))) {
            return List.of();
        }
        return LfsObjects.pointersAmong(
                        git,
                        git.feed(
                                        HostGit.revisions(tips, List.of(start)),
                                        "rev-list",
                                        "--objects",
                                        "--no-object-names",
                                        "--stdin")
                                .lines()
                                .toList())
                .stream()
                .filter(pointer -> Files.exists(largeFile(pointer)))
                .toList();
    }

    public Path largeFile(LfsObjects.Pointer pointer) {
        return pointer.in(PackLayer.largeFilesIn(root));
    }

    /** Whether a turn has put work here. The refs that it was given are packed, but for its branch at {@code start}. */
    public boolean holdsWork(String start) throws IOException {
        List<Path> refs = new ArrayList<>();
        for (String folder : List.of("refs/heads", "refs/coppice")) {
            FileTrees.eachFile(root.resolve(folder), (file, attributes) -> refs.add(file));
        }
        return refs.stream()
                .anyMatch(ref -> !OptionalHostFiles.ascii(ref).strip().equals(start));
    }

    public void delete() throws IOException {
        for (MirrorManifest.Part part : manifest.parts()) {
            Path folder = root.resolve(part.folder()).normalize();
            if (folder.startsWith(root)) {
                store.release(folder.resolve("objects"));
            }
        }
        FileTrees.delete(root);
    }
}
