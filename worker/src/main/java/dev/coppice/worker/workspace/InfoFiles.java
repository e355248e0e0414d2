package dev.coppice.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The user's rules that stand outside the tracked files, and hold in a sandbox too. */
record InfoFiles(String exclude, String attributes, String sparse) {
    static InfoFiles of(SourceRepository source, GitSettings settings, Path root, Path home) throws IOException {
        String global = settings.get("core.excludesfile").orElse("~/.config/git/ignore");
        return new InfoFiles(
                read(global.startsWith("~/") ? home.resolve(global.substring(2)) : root.resolve(global)) + "\n"
                        + read(source.gitFolder().resolve("info/exclude")) + "\n",
                read(source.gitFolder().resolve("info/attributes")),
                settings.isSparse() ? read(source.worktreeFolder().resolve("info/sparse-checkout")) : "");
    }

    /** Empty if there is no such file. */
    static String read(Path file) throws IOException {
        return Files.isRegularFile(file) && Files.isReadable(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    }
}
