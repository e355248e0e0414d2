package dev.coppice.worker.git;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * A temporary bare repository that reads another's objects, and none of its refs, settings or attributes. Nor does it read
 * the user's or the system's settings, so git starts no driver or filter.
 */
record ScratchRepository(Path folder, HostGit git) implements Closeable {

    /** {@code git} gives only the environment. */
    static ScratchRepository over(Path objects, String objectFormat, HostGit git) throws IOException {
        Path folder = Files.createTempDirectory("coppice-git");
        try {
            RepositoryFileWriter.createBare(folder, objectFormat);
            Files.writeString(SourceRepository.alternatesOf(folder.resolve("objects")), objects + "\n");
        } catch (IOException e) {
            FileTrees.delete(folder);
            throw e;
        }
        return new ScratchRepository(
                folder,
                git.at(folder)
                        .with(Map.of(
                                "GIT_DIR",
                                folder.toString(),
                                "GIT_OBJECT_DIRECTORY",
                                folder.resolve("objects").toString(),
                                "GIT_CONFIG_GLOBAL",
                                "/dev/null",
                                "GIT_CONFIG_NOSYSTEM",
                                "1")));
    }

    @Override
    public void close() throws IOException {
        FileTrees.delete(folder);
    }
}
