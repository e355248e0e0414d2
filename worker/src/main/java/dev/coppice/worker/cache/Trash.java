package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Deletion as a rename, which is quick, and a later sweep. */
public record Trash(Path folder) {
    public void add(Path path) throws IOException {
        try {
            Files.move(
                    path,
                    FileTrees.createPrivate(folder).resolve(UUID.randomUUID().toString()),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException gone) {
            // Nothing to delete.
        }
    }

    /** By the system's own tools, which cope with any depth of folders. */
    public void sweep() throws IOException {
        List<Path> entries = FileTrees.children(folder);
        for (int from = 0; from < entries.size(); from += 100) {
            List<String> command = new ArrayList<>(List.of(
                    "nice",
                    "sh",
                    "-c",
                    "rm -rf -- \"$@\" || { chmod -R u+rwX -- \"$@\"; rm -rf -- \"$@\"; }",
                    "sweep"));
            entries.stream().skip(from).limit(100).forEach(entry -> command.add(entry.toString()));
            HostCommand.run(command, Map.of("PATH", ProgramFinder.SYSTEM_PATH), Duration.ofHours(1));
        }
    }
}
