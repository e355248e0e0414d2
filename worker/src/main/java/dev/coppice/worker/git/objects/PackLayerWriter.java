package dev.coppice.worker.git.objects;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.RepositoryFileWriter;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.process.HostCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes one {@link PackLayer}. Git runs in a draft repository that borrows the source's objects, so it writes nothing
 * to the source and knows none of its refs, replacements or settings.
 */
final class PackLayerWriter implements AutoCloseable {
    private static final List<String> PACK =
            List.of("pack-objects", "-q", "--delta-base-offset", "--window=0", "--non-empty", "objects/pack/pack");

    private final SourceRepository source;
    private final Path draft;
    private final boolean mayLackObjects;
    private final HostGit git;

    PackLayerWriter(SourceRepository source, Path draft, boolean mayLackObjects) {
        this.mayLackObjects = mayLackObjects;
        this.source = source;
        this.draft = draft;
        this.git = source.git()
                .at(draft)
                .offline()
                .with(Map.of("GIT_DIR", ".", "GIT_CONFIG_GLOBAL", "/dev/null", "GIT_CONFIG_NOSYSTEM", "1"));
    }

    /**
     * @param below the stack that it will lie on
     * @param checkouts of a partial clone, the commits whose files may have been fetched since that stack was made
     */
    void write(Path folder, Set<String> tips, List<PackLayer> below, Set<String> checkouts, boolean largeFiles)
            throws IOException {
        makeRepository();
        Set<String> known = tipsOf(below);
        List<String> added = tips.stream().filter(tip -> !known.contains(tip)).toList();
        List<String> revisions = HostGit.revisions(added, known);
        if (mayLackObjects) {
            packPresent(revisions, below, checkouts);
        } else {
            git.feed(
                    revisions, Stream.concat(PACK.stream(), Stream.of("--revs")).toArray(String[]::new));
        }
        borrow(List.of());
        // Git takes a pack to exist once it has an index, so that is linked last.
        List<String> files = FileTrees.children(PackLayer.packsIn(draft)).stream()
                .map(file -> file.getFileName().toString())
                .sorted(Comparator.comparing(name -> name.endsWith(".idx")))
                .toList();
        Journal.write(
                draft.resolve(PackLayer.CONTENTS),
                new PackLayer.Contents(
                        below.isEmpty() ? null : below.get(below.size() - 1).name(),
                        added,
                        files,
                        largeFiles && !files.isEmpty() ? pointers() : List.of()));
        try {
            Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // Another process, such as `coppice shell`, may have made the same layer.
            if (PackLayer.stack(folder).isEmpty()) {
                throw e;
            }
        }
    }

    static Set<String> tipsOf(List<PackLayer> layers) {
        return layers.stream()
                .flatMap(layer -> layer.contents().tips().stream())
                .collect(Collectors.toSet());
    }

    private void makeRepository() throws IOException {
        FileTrees.delete(draft);
        RepositoryFileWriter.createBare(FileTrees.createPrivate(draft), source.objectFormat());
        String shallow = OptionalHostFiles.text(source.gitFolder().resolve("shallow"));
        if (!shallow.isEmpty()) {
            Files.writeString(draft.resolve("shallow"), shallow);
        }
        borrow(source.objectFolders());
    }

    private void borrow(List<Path> objectFolders) throws IOException {
        Files.write(
                SourceRepository.alternatesOf(draft.resolve("objects")),
                objectFolders.stream().map(Path::toString).toList());
    }

    /** Only rev-list can walk past a missing tree. */
    private void packPresent(List<String> revisions, List<PackLayer> below, Set<String> checkouts) throws IOException {
        List<String> objects = new ArrayList<>(present(revisions));
        List<String> checkedOut = present(List.copyOf(checkouts), "--no-walk");
        borrow(below.stream().map(layer -> layer.folder().resolve("objects")).toList());
        git.feed(checkedOut, "cat-file", "--batch-check=%(objectname)")
                .lines()
                .filter(line -> line.endsWith(" missing"))
                .forEach(line -> objects.add(line.substring(0, line.indexOf(' '))));
        borrow(source.objectFolders());
        for (String name :
                git.feed(objects, PACK.toArray(String[]::new)).lines().toList()) {
            // Git then accepts that objects which this pack names are absent.
            Files.createFile(PackLayer.packsIn(draft).resolve("pack-" + name + ".promisor"));
        }
    }

    private List<String> present(List<String> revisions, String... options) throws IOException {
        Stream<String> list = Stream.of("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin");
        return revisions.isEmpty()
                ? List.of()
                : git.feed(revisions, Stream.concat(list, Stream.of(options)).toArray(String[]::new))
                        .lines()
                        .toList();
    }

    private List<LfsObjects.Pointer> pointers() throws IOException {
        return LfsObjects.pointersIn(
                git,
                git.run(null, HostCommand::text, "cat-file", "--batch-all-objects", "--batch-check", "--unordered"));
    }

    @Override
    public void close() throws IOException {
        FileTrees.delete(draft);
    }
}
