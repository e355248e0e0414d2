package dev.coppice.worker.git.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.journal.Journal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One pack of the {@link ObjectStore}, which never changes. With the layers below it, it holds exactly what their tips
 * reach.
 */
public record PackLayer(Path folder, Contents contents) {
    static final String CONTENTS = "layer.json";
    /** The folder in which a borrower has a hard link to each layer's {@link #CONTENTS}, so the link count shows whether it is in use. */
    static final String LEASES = "leases";

    private static final int DEEPEST = 64;

    /**
     * What a layer holds.
     *
     * @param parent the name of the layer below
     * @param tips those that no layer below has as a tip
     * @param files of the pack; none if the layers below have all of its objects
     * @param pointers to Git LFS objects, in the pack
     */
    public record Contents(
            @Nullable String parent, List<String> tips, List<String> files, List<LfsObjects.Pointer> pointers) {}

    private static Optional<PackLayer> read(Path folder, Map<Path, Optional<PackLayer>> seen) throws IOException {
        if (!seen.containsKey(folder)) {
            seen.put(folder, read(folder).filter(PackLayer::isWhole));
        }
        return requireNonNull(seen.get(folder));
    }

    /** Empty if it is gone, or a power cut has damaged it. */
    private static Optional<PackLayer> read(Path folder) throws IOException {
        try {
            return Journal.read(folder.resolve(CONTENTS), Contents.class).map(found -> new PackLayer(folder, found));
        } catch (NoSuchFileException | JacksonException gone) {
            return Optional.empty();
        }
    }

    static Contents contentsOf(Path lease) throws IOException {
        return Journal.read(lease, Contents.class).orElseThrow(() -> new NoSuchFileException(lease.toString()));
    }

    /** The layer in this folder and all below it, the lowest first. None unless all are there. */
    static List<PackLayer> stack(Path folder) throws IOException {
        return stack(folder, new HashMap<>());
    }

    /** The stack of each of these folders. A layer that several share is read once. */
    static List<List<PackLayer>> stacks(List<Path> folders) throws IOException {
        Map<Path, Optional<PackLayer>> seen = new HashMap<>();
        List<List<PackLayer>> stacks = new ArrayList<>();
        for (Path folder : folders) {
            stacks.add(stack(folder, seen));
        }
        return stacks;
    }

    private static List<PackLayer> stack(Path folder, Map<Path, Optional<PackLayer>> seen) throws IOException {
        List<PackLayer> stack = new ArrayList<>();
        Optional<PackLayer> next = read(folder, seen);
        while (next.isPresent() && stack.size() < DEEPEST) {
            stack.add(0, next.get());
            String parent = next.get().contents.parent();
            if (parent == null) {
                return stack;
            }
            next = read(folder.resolveSibling(parent), seen);
        }
        return List.of();
    }

    public static Path packsIn(Path folder) {
        return folder.resolve("objects/pack");
    }

    public static Path largeFilesIn(Path folder) {
        return folder.resolve("lfs/objects");
    }

    public String name() {
        return folder.getFileName().toString();
    }

    long made() {
        return folder.resolve(CONTENTS).toFile().lastModified();
    }

    private boolean isWhole() {
        return contents.files().stream()
                .allMatch(file -> Files.exists(packsIn(folder).resolve(file)));
    }

    /** Hard links keep the pack for the borrower, whatever becomes of the store. False if the layer has just gone. */
    boolean linkInto(Path objects) throws IOException {
        Path lease = Files.createDirectories(objects.resolve(LEASES)).resolve(name());
        Path packs = Files.createDirectories(objects.resolve("pack"));
        try {
            Files.deleteIfExists(lease);
            Files.createLink(lease, folder.resolve(CONTENTS));
            for (String file : contents.files()) {
                if (!Files.exists(packs.resolve(file))) {
                    Files.createLink(packs.resolve(file), packsIn(folder).resolve(file));
                }
            }
            return true;
        } catch (NoSuchFileException gone) {
            return false;
        }
    }

    static boolean isLeased(Path folder) throws IOException {
        try {
            return (int) Files.getAttribute(folder.resolve(CONTENTS), "unix:nlink") > 1;
        } catch (NoSuchFileException gone) {
            return false;
        }
    }

    /** Notes that it holds only the user's own history, and so is worth keeping for later attempts. */
    void markShared(Instant now) throws IOException {
        Path mark = sharedMark(folder);
        try {
            if (!Files.exists(mark)) {
                Files.createFile(mark);
            }
            Files.setLastModifiedTime(mark, FileTime.from(now));
        } catch (FileAlreadyExistsException | NoSuchFileException ignored) {
            // Another has just marked it, or dropped it.
        }
    }

    /** In milliseconds. Zero for a layer that is specific to one task. */
    static long lastShared(Path folder) {
        return sharedMark(folder).toFile().lastModified();
    }

    static Path sharedMark(Path folder) {
        return folder.resolve("last-shared");
    }

    static boolean isShared(Path folder) {
        return lastShared(folder) > 0;
    }

    static long packBytes(Path folder) {
        return FileTrees.children(packsIn(folder)).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }
}
