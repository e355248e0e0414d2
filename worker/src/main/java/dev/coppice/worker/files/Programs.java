package dev.coppice.worker.files;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks programs up as a shell would, except that relative PATH entries never count. */
public final class Programs {
    public static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

    private Programs() {}

    public static List<Path> folders(String path) {
        return Arrays.stream(path.split(":"))
                .filter(entry -> entry.startsWith("/"))
                .map(Path::of)
                .distinct()
                .toList();
    }

    public static Optional<Path> find(String name, String path) {
        return (name.startsWith("/")
                        ? Stream.of(Path.of(name))
                        : folders(path).stream().map(folder -> folder.resolve(name)))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }
}
