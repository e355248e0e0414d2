package dev.coppice.worker.layout;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.home.HomeSettingsCopier;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An attempt's home: copied settings, read-only parts, and package caches that keep their changes private. */
final class PrivateHome {
    private final AttemptFolder folder;
    private final SandboxSpec sandbox;
    private final HomeSpec spec;
    private final ReadableHostPaths readable;
    private final SandboxHostPrograms machine;

    PrivateHome(AttemptFolder folder, SandboxSpec sandbox, ReadableHostPaths readable, SandboxHostPrograms machine) {
        this.folder = folder;
        this.sandbox = sandbox;
        this.spec = sandbox.home();
        this.readable = readable;
        this.machine = machine;
    }

    private record Layout(List<Path> tooLargeToCopy) {}

    /** Copies the settings unless an earlier turn did. Adds the read-only parts to {@code readable}, and returns the other mounts. */
    List<Mount> prepare() throws IOException {
        Layout layout = Journal.once(
                folder.homeLayout(),
                Layout.class,
                () -> new Layout(HomeSettingsCopier.fill(spec, readable, folder.home())));
        layout.tooLargeToCopy().forEach(readable::add);
        spec.readOnly().forEach(this::hideCredentials);
        List<Path> packages = packagesWithPrograms();
        spec.readOnly().stream().filter(path -> !packages.contains(path)).forEach(readable::add);
        // Keys can be left out only of a copy, so the originals are hidden.
        spec.omitKeys().keySet().stream().map(spec.path()::resolve).forEach(readable::hide);
        List<Mount> mounts = new ArrayList<>(List.of(Mount.writable(folder.home(), readable.home())));
        mounts.addAll(new CopyOnWriteFolders(folder, sandbox, readable, machine).mounts(packages));
        return mounts;
    }

    /** A credential file in a listed folder stays hidden, unless it is listed itself. */
    private void hideCredentials(Path path) {
        OptionalHostFiles.realPath(path).filter(readable::mayShow).stream()
                .flatMap(real -> CredentialFiles.inListed(real).stream())
                .filter(file -> spec.readOnly().stream()
                        .noneMatch(listed -> OptionalHostFiles.realPath(listed).equals(Optional.of(file))))
                .forEach(readable::hide);
    }

    /** npm sets the mode of a linked package's programs, and fails if it cannot. */
    private List<Path> packagesWithPrograms() throws IOException {
        List<Path> packages = new ArrayList<>();
        for (Path path : spec.readOnly()) {
            if (OptionalHostFiles.text(path.resolve("package.json")).contains("\"bin\"")) {
                packages.add(path);
            }
        }
        return packages;
    }

    /** For a file that setup or the agent may add to. */
    void writeUnlessPresent(String file, String text) throws IOException {
        if (!Files.exists(folder.home().resolve(file), NOFOLLOW_LINKS)) {
            write(Map.of(file, text));
        }
    }

    void write(Map<String, String> files) throws IOException {
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(FileTrees.clear(folder.home(), folder.home().resolve(file.getKey())), file.getValue());
        }
    }
}
