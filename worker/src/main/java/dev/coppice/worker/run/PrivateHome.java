package dev.coppice.worker.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.files.HostFiles;
import dev.coppice.worker.files.Journal;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.home.HomeCopy;
import dev.coppice.worker.home.HomeState;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.Exposure;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** An attempt's home: copied settings, read-only parts, and package caches that keep their changes private. */
final class PrivateHome {
    private final AttemptFolder folder;
    private final HomeSpec spec;
    private final Exposure exposure;
    private final Machine machine;

    PrivateHome(AttemptFolder folder, HomeSpec spec, Exposure exposure, Machine machine) {
        this.folder = folder;
        this.spec = spec;
        this.exposure = exposure;
        this.machine = machine;
    }

    private record Layout(List<Path> tooLargeToCopy) {}

    /** Copies the settings unless an earlier turn did. Adds the read-only parts to the exposure, and returns the rest. */
    List<Mount> prepare() throws IOException {
        Layout layout = Journal.once(
                folder.homeLayout(), Layout.class, () -> new Layout(HomeCopy.fill(spec, exposure, folder.home())));
        layout.tooLargeToCopy().forEach(exposure::add);
        spec.readOnly().forEach(this::showListed);
        // Their keys can be left out only of a copy.
        spec.omitKeys().keySet().stream().map(spec.path()::resolve).forEach(exposure::hide);
        List<Mount> mounts = new ArrayList<>(List.of(Mount.writable(folder.home(), exposure.home())));
        for (Path cache : spec.copyOnWrite()) {
            overlay(cache, mounts).ifPresent(mounts::add);
        }
        return mounts;
    }

    /** A credential file in a listed folder stays hidden, unless it is listed itself. */
    private void showListed(Path path) {
        exposure.add(path).stream()
                .flatMap(real -> CredentialFiles.inListed(real).stream())
                .filter(file -> spec.readOnly().stream()
                        .noneMatch(listed -> HostFiles.realPath(listed).equals(Optional.of(file))))
                .forEach(exposure::hide);
    }

    /** Without an overlay, the cache is an ordinary folder of the private home and starts empty. */
    private Optional<Mount> overlay(Path cache, List<Mount> others) throws IOException {
        Optional<Path> found =
                HostFiles.realPath(cache).filter(Files::isDirectory).filter(exposure::mayShow);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Path real = found.get();
        // A mount point inside an overlay could not be kept from being redirected.
        if (exposure.overlaps(real)
                || others.stream()
                        .anyMatch(other -> other.kind() == Mount.Kind.OVERLAY
                                && (real.startsWith(other.target())
                                        || other.target().startsWith(real)))) {
            return Optional.empty();
        }
        Path layer = folder.layers()
                .resolve(UUID.nameUUIDFromBytes(real.toString().getBytes(UTF_8)).toString());
        Files.createDirectories(layer.resolve("upper"));
        Files.createDirectories(layer.resolve("work"));
        Mount overlay = Mount.overlay(layer, real);
        if (!machine.canMount(overlay)) {
            return Optional.empty();
        }
        exposure.linksTo(cache);
        return Optional.of(overlay);
    }

    void write(Map<String, String> files) throws IOException {
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(Trees.clear(folder.home(), folder.home().resolve(file.getKey())), file.getValue());
        }
    }

    static List<String> changes(AttemptFolder folder, Stage stage, List<String> agentState) throws IOException {
        List<String> changes =
                new ArrayList<>(HomeState.of(folder.home(), Stage.mountPointsIn(stage.home(), stage.userMounts()))
                        .changesSince(stage.homeBefore(), agentState));
        for (Mount mount : stage.userMounts()) {
            if (mount.kind() == Mount.Kind.OVERLAY
                    && !Trees.children(Path.of(mount.source(), "upper")).isEmpty()) {
                changes.add((mount.target().startsWith(stage.home())
                                ? stage.home().relativize(mount.target())
                                : mount.target())
                        + "/");
            }
        }
        return changes;
    }
}
