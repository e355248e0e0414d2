package dev.coppice.worker.git;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The one way that objects enter the user's repository: with a ref, and so that no gc can prune them from under it. */
public record RepositoryObjectImporter(SourceRepository source) {
    private static final long LARGEST_UNPACKED = 1L << 20;
    private static final int MOST_UNPACKED = 100;
    private static final TemporaryNames TEMPORARY_FOLDERS = new TemporaryNames("coppice-");
    /** Git takes a pack to exist once it has an index. */
    private static final List<String> PARTS_IN_ORDER = List.of(".keep", ".pack", ".rev", ".idx");

    /** Copies objects that {@code from} has, by way of a pack in {@code scratch}. */
    public String copy(HostGit from, List<String> objects, Path scratch, IoSupplier<String> refer) throws IOException {
        if (objects.isEmpty()) {
            return refer.get();
        }
        Path pack = scratch.resolve("import.pack");
        from.packObjects(Files.write(scratch.resolve("import.objects"), objects), pack);
        return store(pack, objects, refer);
    }

    /**
     * A few objects are stored loose, as a fetch would, since every pack slows git a little. But a gc that has not seen
     * the new refs may prune those, so near one they are stored as a pack that gc must keep.
     *
     * @param refer writes the refs, and may be called twice
     */
    public String store(Path pack, List<String> objects, IoSupplier<String> refer) throws IOException {
        Path collecting = source.gitFolder().resolve("gc.pid");
        if (objects.size() <= MOST_UNPACKED && Files.size(pack) <= LARGEST_UNPACKED && !Files.exists(collecting)) {
            try {
                source.git().run(pack, HostCommand::text, "unpack-objects", "-q");
                String branch = refer.get();
                if (!Files.exists(collecting) && hasAll(objects)) {
                    return branch;
                }
            } catch (IOException e) {
                if (hasAll(objects)) {
                    throw e;
                }
            }
        }
        return storeAsPack(pack, refer);
    }

    /** A prune deletes git's own temporary files, so the pack is indexed in a folder that it does not know. */
    private String storeAsPack(Path pack, IoSupplier<String> refer) throws IOException {
        Path packs = source.objectFolders().get(0).resolve("pack");
        TEMPORARY_FOLDERS.deleteAbandoned(packs);
        Path temporary = Files.createDirectories(packs.resolve(TEMPORARY_FOLDERS.next()));
        try {
            String kept = source.git()
                    .with("GIT_OBJECT_DIRECTORY", temporary.toString())
                    .run(pack, HostCommand::text, "index-pack", "--stdin", "--keep=coppice");
            String name = "pack-" + kept.substring(kept.indexOf('\t') + 1).strip();
            try {
                moveParts(name, temporary.resolve("pack"), packs);
                return refer.get();
            } finally {
                Files.deleteIfExists(packs.resolve(name + ".keep"));
            }
        } finally {
            FileTrees.delete(temporary);
        }
    }

    private static void moveParts(String name, Path from, Path to) throws IOException {
        for (String part : PARTS_IN_ORDER) {
            if (Files.exists(from.resolve(name + part))) {
                Files.move(from.resolve(name + part), to.resolve(name + part), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private boolean hasAll(List<String> objects) throws IOException {
        Path folder = source.objectFolders().get(0);
        List<String> notLoose = objects.stream()
                .filter(id -> !Files.exists(folder.resolve(id.substring(0, 2)).resolve(id.substring(2))))
                .toList();
        return notLoose.isEmpty()
                || !source.git()
                        .offline()
                        .feed(notLoose, "cat-file", "--batch-check")
                        .contains("missing");
    }
}
