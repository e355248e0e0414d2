package dev.coppice.worker.git.checkout;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds the user's global ignore and attributes files where git does. */
record GlobalGitRuleFiles(HostGit git, CheckoutSettings settings, Path root, Path home) {
    String excludes() throws IOException {
        return read("core.excludesfile", "ignore");
    }

    String attributes() throws IOException {
        return read("core.attributesfile", "attributes");
    }

    private String read(String setting, String usualName) throws IOException {
        Path file = settings.get(setting)
                .map(name -> name.startsWith("~/") ? home.resolve(name.replaceFirst("~/+", "")) : root.resolve(name))
                .orElseGet(() -> usualFolder().resolve(usualName));
        return Files.isRegularFile(file) && !passesTrackedLink(file) ? OptionalHostFiles.text(file) : "";
    }

    private Path usualFolder() {
        return git.variable("XDG_CONFIG_HOME")
                .filter(folder -> folder.startsWith("/"))
                .map(Path::of)
                .orElse(home.resolve(".config"))
                .resolve("git");
    }

    /** The repository could aim such a link at any file of the user's, which the agent would then read. */
    private boolean passesTrackedLink(Path path) throws IOException {
        Path folder = path.getRoot();
        for (Path name : path) {
            Path next = folder.resolve(name);
            if (Files.isSymbolicLink(next)
                    && (isTracked(folder, name) || passesTrackedLink(folder.resolve(Files.readSymbolicLink(next))))) {
                return true;
            }
            folder = next.toRealPath();
        }
        return false;
    }

    /** Asked in the link's own folder, which may be in a submodule. */
    private boolean isTracked(Path folder, Path name) throws IOException {
        return folder.startsWith(root.toRealPath())
                && git.at(folder)
                        .ask("--literal-pathspecs", "ls-files", "--error-unmatch", "--", name.toString())
                        .isPresent();
    }
}
