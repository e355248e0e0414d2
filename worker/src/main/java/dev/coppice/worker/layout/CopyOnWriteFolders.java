package dev.coppice.worker.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.SandboxProbe;
import dev.coppice.worker.mounts.KnownToolFolders;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Shows folders of the host with their changes kept private: those that the user lists, and those of known tools. */
record CopyOnWriteFolders(
        AttemptFolder folder, SandboxSpec sandbox, ReadableHostPaths readable, SandboxHostPrograms machine) {

    /** Adds to {@code readable} what must be read-only instead. {@code packages} are listed folders that may be either. */
    List<Mount> mounts(List<Path> packages) throws IOException {
        Path home = sandbox.home().path();
        KnownToolFolders known = KnownToolFolders.KNOWN;
        List<Path> needed = Stream.concat(
                        packages.stream(),
                        known.programs().stream().map(entry -> entry.in(home, sandbox.userVariables())))
                .toList();
        List<Path> caches = known.caches().stream()
                .map(entry -> entry.in(home, sandbox.userVariables()))
                .toList();
        Map<Path, Mount> overlays = new LinkedHashMap<>();
        for (Path path : Stream.of(sandbox.home().copyOnWrite(), needed, caches)
                .flatMap(List::stream)
                .toList()) {
            overlay(path, overlays.values()).ifPresent(overlay -> overlays.put(path, overlay));
        }
        // One sandbox usually answers for all.
        if (!overlays.isEmpty() && !new SandboxProbe(machine).canMount(List.copyOf(overlays.values()))) {
            for (Path path : List.copyOf(overlays.keySet())) {
                if (!new SandboxProbe(machine).canMount(List.of(overlays.get(path)))) {
                    overlays.remove(path);
                }
            }
        }
        List<Mount> mounts = new ArrayList<>(overlays.values());
        overlays.keySet().forEach(readable::linksTo);
        needed.stream().filter(path -> !isCovered(path, mounts)).forEach(readable::add);
        known.system().stream()
                .map(path -> home.resolve(path.replaceFirst("^~/", "")))
                .filter(path -> !isCovered(path, mounts))
                .forEach(readable::add);
        for (Path cache : caches) {
            // Such as pnpm's store, which lies in a folder on the PATH.
            Optional<Path> real = OptionalHostFiles.realPath(cache)
                    .filter(found ->
                            Files.isDirectory(found) && readable.shows(found) && !readable.holdsMountPoint(found));
            if (real.isPresent() && !isCovered(cache, mounts)) {
                mounts.add(emptyFolder(real.get()));
            }
        }
        for (String path : known.writable()) {
            Optional<Path> real = OptionalHostFiles.realPath(Path.of(path))
                    .filter(found ->
                            sandbox.rootfs() == null && !readable.shows(found) && !readable.holdsMountPoint(found));
            if (real.isPresent()) {
                readable.linksTo(Path.of(path));
                mounts.add(emptyFolder(real.get()));
            }
        }
        return mounts;
    }

    private Optional<Mount> overlay(Path path, Collection<Mount> others) throws IOException {
        Optional<Path> found = OptionalHostFiles.realPath(path)
                .filter(Files::isDirectory)
                .filter(readable::mayShow)
                // An agent could redirect a mount point inside an overlay with a link.
                .filter(real -> !readable.holdsMountPoint(real)
                        && others.stream()
                                .noneMatch(other -> real.startsWith(other.target())
                                        || other.target().startsWith(real)));
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Path layer = layerOf(found.get());
        Files.createDirectories(layer.resolve("upper"));
        Files.createDirectories(layer.resolve("work"));
        return Optional.of(Mount.overlay(layer, found.get()));
    }

    private Mount emptyFolder(Path real) throws IOException {
        return Mount.writable(FileTrees.createPrivate(layerOf(real).resolve("empty")), real);
    }

    private Path layerOf(Path real) {
        return folder.layers()
                .resolve(UUID.nameUUIDFromBytes(real.toString().getBytes(UTF_8)).toString());
    }

    private static boolean isCovered(Path path, List<Mount> mounts) {
        return OptionalHostFiles.realPath(path)
                .filter(real -> mounts.stream().anyMatch(mount -> real.startsWith(mount.target())))
                .isPresent();
    }
}
