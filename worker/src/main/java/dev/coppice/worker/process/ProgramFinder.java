package dev.coppice.worker.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks programs up as a shell would, except that relative PATH entries never count. */
public final class ProgramFinder {
    public static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

    private ProgramFinder() {}

    /** The PATH of this environment, and then the system's. */
    public static String searchPath(Map<String, String> environment) {
        return environment.containsKey("PATH") ? environment.get("PATH") + ":" + SYSTEM_PATH : SYSTEM_PATH;
    }

    /** The outermost {@code node_modules} on a program's real path, which holds all that the program imports. */
    public static Optional<Path> nodeModulesAround(Path real) {
        return Stream.iterate(real, Objects::nonNull, Path::getParent)
                .filter(parent -> parent.endsWith("node_modules"))
                .reduce((inner, outer) -> outer);
    }

    public static List<Path> folders(String path) {
        return Arrays.stream(path.split(":"))
                .filter(entry -> entry.startsWith("/") && !entry.contains("\0"))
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
