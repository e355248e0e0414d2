package dev.coppice.worker.git.objects;

import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Fills a layer's folder of Git LFS objects with those that its stack has pointers to. They are hard links to the
 * user's own, unless those lie on another file system.
 */
public final class LfsLayerFiller {
    /** Git-lfs looks for objects beside each alternate. */
    static final Path INSIDE = SandboxPaths.OBJECTS.resolve("lfs/objects");

    private static final int MOST_MOUNTS = 1000;

    private final ObjectStore store;
    private final Path usersObjects;
    private final List<Path> otherLayers;

    public LfsLayerFiller(ObjectStore store, LfsObjects source, RepositoryLayers layers) {
        this.store = store;
        this.usersObjects = source.objects();
        this.otherLayers = layers.largeFileFolders();
    }

    /**
     * Returns the mount of that folder, then one for each file of {@code checkout} that could be neither linked nor
     * copied.
     */
    public List<Mount> fill(List<PackLayer> stack, List<LfsObjects.Pointer> checkout) throws IOException {
        Path folder = Files.createDirectories(
                PackLayer.largeFilesIn(stack.get(stack.size() - 1).folder()));
        List<Mount> mounts = new ArrayList<>(List.of(Mount.readOnly(folder, INSIDE)));
        long bytes = 0;
        for (LfsObjects.Pointer pointer : checkout.stream()
                .distinct()
                .sorted(Comparator.comparingLong(LfsObjects.Pointer::size))
                .toList()) {
            Path original = pointer.in(usersObjects);
            bytes += Math.min(pointer.size(), LfsObjects.MOST_FILLED_IN + 1);
            if (!Files.exists(original) || link(pointer, folder)) {
                continue;
            }
            if (bytes <= LfsObjects.MOST_FILLED_IN) {
                copy(original, pointer.in(folder));
            } else if (mounts.size() <= MOST_MOUNTS) {
                Files.write(pointer.in(folder), new byte[0]);
                mounts.add(Mount.readOnly(original, pointer.in(INSIDE)));
            }
        }
        for (PackLayer layer : stack) {
            for (LfsObjects.Pointer pointer : layer.contents().pointers()) {
                if (Files.exists(pointer.in(usersObjects))) {
                    link(pointer, folder);
                }
            }
        }
        return mounts;
    }

    private boolean link(LfsObjects.Pointer pointer, Path folder) throws IOException {
        return link(
                pointer,
                Stream.concat(Stream.of(usersObjects), otherLayers.stream()).toList(),
                folder);
    }

    /** Says whether {@code folder} has the object now. */
    public static boolean link(LfsObjects.Pointer pointer, List<Path> sources, Path folder) throws IOException {
        Path target = pointer.in(folder);
        if (isWhole(target, pointer)) {
            return true;
        }
        Files.createDirectories(target.getParent());
        for (Path source : sources) {
            try {
                if (isWhole(pointer.in(source), pointer)) {
                    Files.createLink(target, pointer.in(source));
                    return true;
                }
            } catch (FileAlreadyExistsException madeByAnother) {
                return isWhole(target, pointer);
            } catch (IOException ignored) {
                // It lies on another file system, or is another user's.
            }
        }
        return false;
    }

    private static boolean isWhole(Path file, LfsObjects.Pointer pointer) {
        return file.toFile().length() == pointer.size() && pointer.size() > 0;
    }

    private void copy(Path original, Path target) throws IOException {
        Path draft = store.newDraft();
        try {
            Files.copy(original, draft, StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel channel = FileChannel.open(draft)) {
                channel.force(true);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
