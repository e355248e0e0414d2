package dev.coppice.worker.git;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Lets git read the user's repository while it writes its objects to another folder. */
public final class ScratchObjectGit {
    private ScratchObjectGit() {}

    public static HostGit of(SourceRepository source, Path folder) throws IOException {
        Files.createDirectories(folder.resolve("info"));
        Files.createDirectories(folder.resolve("pack"));
        Files.writeString(
                SourceRepository.alternatesOf(folder), source.objectFolders().get(0) + "\n");
        // What is written there is thrown away, and so need not reach the disk.
        return source.git()
                .with(Map.of(
                        "GIT_OBJECT_DIRECTORY", folder.toString(),
                        "GIT_CONFIG_COUNT", "1",
                        "GIT_CONFIG_KEY_0", "core.fsync",
                        "GIT_CONFIG_VALUE_0", "none"));
    }
}
